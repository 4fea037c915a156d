//! PSM3D's address space, and the two ways to reach it.
//!
//! [`Plain`] knows only the RAM that holds the data, and refuses all else; [`Careful`] also reaches
//! the other regions and the devices, and reports faults.

use kiln_image::Image;
use kiln_image::board::{Region, RegionKind};

use super::cache::LineBytes;
use super::execute::Bus;
use crate::devices::Devices;
use crate::load::{DIRTY_AT_EACH_END, dirty_byte};
use crate::outcome::{Cause, Stop};

struct Bank {
    start: u32,
    bytes: Vec<u8>,
    writable: bool,
}

impl Bank {
    fn new(region: &Region, dirty: bool) -> Self {
        let (size, writable) = (region.size as usize, region.kind == RegionKind::Ram);
        let mut bytes = vec![if writable { 0 } else { 0xFF }; size];
        if writable && dirty {
            let end = DIRTY_AT_EACH_END.min(size);
            (0..end)
                .chain(size - end..size)
                .for_each(|at| bytes[at] = dirty_byte(region.start as usize + at));
        }
        Self { start: region.start, bytes, writable }
    }

    fn offset(&self, address: u32) -> Option<usize> {
        Some(address.wrapping_sub(self.start) as usize).filter(|&offset| offset < self.bytes.len())
    }
}

/// The board's regions, that for data first.
pub(super) struct Memory(Vec<Bank>);

impl Memory {
    pub fn new(image: &Image, dirty: bool) -> Self {
        let mut regions: Vec<_> = image.board.regions.iter().collect();
        regions.sort_by_key(|region| region.name != image.board.layout.data);
        let mut memory = Self(regions.into_iter().map(|region| Bank::new(region, dirty)).collect());
        for segment in &image.segments {
            let (mut address, mut data) = (segment.address, &segment.data[..]);
            while let Some((bank, offset)) = memory.find_mut(address).filter(|_| !data.is_empty()) {
                let (here, rest) = data.split_at(data.len().min(bank.bytes.len() - offset));
                bank.bytes[offset..][..here.len()].copy_from_slice(here);
                (address, data) = (address.wrapping_add(here.len() as u32), rest);
            }
        }
        memory
    }

    fn find_mut(&mut self, address: u32) -> Option<(&mut Bank, usize)> {
        self.0.iter_mut().find_map(|bank| bank.offset(address).map(|offset| (bank, offset)))
    }

    pub fn peek<const SIZE: usize>(&self, address: u32) -> Option<u32> {
        self.0.iter().find_map(|bank| read::<SIZE>(&bank.bytes, bank.offset(address)?))
    }

    /// The line at `address`, with zeros where a region ends inside it.
    pub fn line(&self, address: u32) -> Option<LineBytes> {
        let whole =
            self.0.iter().find_map(|bank| bank.bytes[bank.offset(address)?..].first_chunk());
        whole.copied().or_else(|| {
            let bytes = std::array::from_fn(|offset| self.peek::<1>(address + offset as u32));
            bytes.iter().any(Option::is_some).then(|| bytes.map(|byte| byte.unwrap_or(0) as u8))
        })
    }

    pub fn plain(&mut self) -> Plain<'_> {
        let bank = &mut self.0[0];
        Plain { start: bank.start, bytes: if bank.writable { &mut bank.bytes } else { &mut [] } }
    }
}

#[inline(always)]
fn read<const SIZE: usize>(bytes: &[u8], offset: usize) -> Option<u32> {
    let mut word = [0; 4];
    word[..SIZE].copy_from_slice(bytes.get(offset..offset + SIZE)?);
    Some(u32::from_le_bytes(word))
}

#[inline(always)]
fn write<const SIZE: usize>(bytes: &mut [u8], offset: usize, value: u32) -> Option<()> {
    bytes.get_mut(offset..offset + SIZE)?.copy_from_slice(&value.to_le_bytes()[..SIZE]);
    Some(())
}

pub(super) struct Plain<'a> {
    start: u32,
    bytes: &'a mut [u8],
}

impl Plain<'_> {
    #[inline(always)]
    fn offset<const SIZE: usize>(&self, address: u32) -> Result<usize, ()> {
        address
            .is_multiple_of(SIZE as u32)
            .then_some(address.wrapping_sub(self.start) as usize)
            .ok_or(())
    }
}

impl Bus for Plain<'_> {
    type Refusal = ();

    #[inline(always)]
    fn load<const SIZE: usize>(&mut self, address: u32) -> Result<(u32, bool), ()> {
        Ok((read::<SIZE>(self.bytes, self.offset::<SIZE>(address)?).ok_or(())?, true))
    }

    #[inline(always)]
    fn store<const SIZE: usize>(&mut self, address: u32, value: u32) -> Result<bool, ()> {
        let offset = self.offset::<SIZE>(address)?;
        write::<SIZE>(self.bytes, offset, value).ok_or(())?;
        Ok(true)
    }

    fn fault(&self, _cause: Cause) {}

    fn unhandled(&self) {}
}

pub(super) struct Careful<'a, 'c> {
    pub memory: &'a mut Memory,
    pub devices: &'a mut Devices<'c>,
    /// The cycle count at the end of the instruction, which is when devices see its access.
    pub now: u64,
}

fn check_alignment(address: u32, size: usize) -> Result<(), Cause> {
    if address.is_multiple_of(size as u32) { Ok(()) } else { Err(Cause::Misaligned(address)) }
}

impl Bus for Careful<'_, '_> {
    type Refusal = Stop;

    fn load<const SIZE: usize>(&mut self, address: u32) -> Result<(u32, bool), Stop> {
        check_alignment(address, SIZE)?;
        if let Some(value) = self.memory.peek::<SIZE>(address) {
            return Ok((value, true));
        }
        let register = self.devices.read(address & !3, self.now)?;
        Ok((register >> (address % 4 * 8) & u32::MAX >> (32 - 8 * SIZE), false))
    }

    fn store<const SIZE: usize>(&mut self, address: u32, value: u32) -> Result<bool, Stop> {
        check_alignment(address, SIZE)?;
        let Some((bank, offset)) = self.memory.find_mut(address) else {
            self.devices.write(address, value & u32::MAX >> (32 - 8 * SIZE), self.now)?;
            return Ok(false);
        };
        if !bank.writable {
            return Err(Cause::WriteToRom(address).into());
        }
        write::<SIZE>(&mut bank.bytes, offset, value).ok_or(Cause::UnmappedWrite(address))?;
        Ok(true)
    }

    fn fault(&self, cause: Cause) -> Stop {
        cause.into()
    }

    fn unhandled(&self) -> Stop {
        unreachable!("the machine deals with these instructions itself")
    }
}
