//! Lets machine code replace `printf` and its like, which compiled code calls by other names when a
//! format needs less than the whole function.

use kiln_image::Symbol;
use kiln_ld::Input;
use rayon::prelude::*;

/// Gives each such function in the user's machine code those names too.
pub fn add_lesser_names(inputs: &mut [Input]) {
    let objects = inputs.iter_mut().flat_map(|input| match input {
        Input::Object(object) => std::slice::from_mut(object),
        Input::Archive { members, .. } => members,
    });
    let objects: Vec<_> = objects.collect();
    objects.into_par_iter().with_min_len(64).for_each(|object| {
        let prefix = object.arch.c_prefix();
        let aliases = object.exports().flat_map(|symbol| {
            // The prefix is compared last, since even an empty one costs a call of `memcmp`.
            let names = symbol.name.get(prefix.len()..).map(kiln_opt::lesser_names);
            let names = names.filter(|names| !names.is_empty() && symbol.name.starts_with(prefix));
            let alias = |name| Symbol { name: format!("{prefix}{name}"), ..symbol.clone() };
            names.into_iter().flatten().map(alias)
        });
        for alias in aliases.collect::<Vec<_>>() {
            if !object.exports().any(|symbol| symbol.name == alias.name) {
                object.add_symbol(alias);
            }
        }
    });
}
