# What docs.rs runs before a page's commands, in an empty folder. `checkout` is the repository.
set -eE -o pipefail
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
export HOME=$PWD

cp -R "$checkout/examples" "$checkout/packaging" .

# The files that stand for the reader's own.
cp examples/layout/filters.c .
cp examples/hello.c bug.c
echo 'int board, moves;' > board.c
kiln-cc --target mc6800 -O0 -c examples/hello.c board.c
cp hello.o main.o
cp board.o moves.o
kiln-ar rcs libgame.a board.o
kiln-as --target mc6800 examples/monitor.asm -o monitor.o

# `run` runs the tool as it is already built. `test` only looks for the tests that it names.
cargo() {
    case $1 in
    run)
        while [ "$1" != --bin ]; do shift; done
        [ "$3" = -- ]
        "$2" "${@:4}"
        ;;
    test)
        case ${2-} in
        --test) [ -d "$checkout/tests/$3" ] ;;
        -p) grep -q "^$3 = " "$checkout/Cargo.toml" ;;
        *) [ $# = 1 ] ;;
        esac
        ;;
    *) false ;;
    esac
}
