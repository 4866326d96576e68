//! Ties allocations of the host to buffers on the device, and moves their contents when the other side needs them.
//!
//! Invariant: allocations in the table do not overlap, and each is current on at least one side. One that was never
//! written is current on both. Memory that is not in the table is always current on the host: a launch gets a copy of
//! it, which is brought back at once.

#![allow(unsafe_code, reason = "it reads and writes the host's memory by address")]

use std::collections::{BTreeMap, BTreeSet};
use std::{ptr, slice};

use crate::commands::Binding;
use crate::device::Device;
use crate::error::{Error, within};
use crate::kernel::{Access, Kernel};
use crate::memory::Buffer;

/// A range of the host's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// Where it starts.
    pub address: usize,
    /// Its size.
    pub bytes: usize,
}

impl Span {
    fn end(self) -> usize {
        self.address.saturating_add(self.bytes)
    }

    /// # Safety
    /// The memory must be alive, and nothing else may use it meanwhile.
    unsafe fn contents<'a>(self) -> &'a mut [u8] {
        // SAFETY: the caller vouches for it.
        unsafe { slice::from_raw_parts_mut(ptr::with_exposed_provenance_mut(self.address), self.bytes) }
    }

    /// # Safety
    /// The memory must be alive, and nothing may write it meanwhile.
    unsafe fn view<'a>(self) -> &'a [u8] {
        // SAFETY: the caller vouches for it.
        unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(self.address), self.bytes) }
    }
}

/// Where an allocation comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It is new, and lives until it is released.
    Heap,
    /// The same, and it is meant for the device: it gets its buffer at once, and copies into it go there.
    Device,
    /// It is new, and may end without notice.
    Stack,
    /// It has contents, and may end without notice.
    Borrowed,
    /// It has contents, and never ends. Announcing it again changes nothing.
    Static,
    /// The same, and nothing writes it.
    Constant,
}

impl Origin {
    fn is_static(self) -> bool {
        matches!(self, Origin::Static | Origin::Constant)
    }
}

struct Mirror {
    span: Span,
    origin: Origin,
    buffer: Option<Buffer>,
    on_host: bool,
    on_device: bool,
}

impl Mirror {
    /// Gives it a buffer that is current, unless all of it is about to be overwritten.
    unsafe fn bring_to_device(&mut self, device: &mut Device, keep: bool) -> Result<&Buffer, Error> {
        let buffer = match &mut self.buffer {
            Some(buffer) => buffer,
            none => none.insert(device.allocate(self.span.bytes as u64)?),
        };
        if !self.on_device && keep {
            // SAFETY: an allocation that is used is alive.
            device.upload(buffer, 0, unsafe { self.span.view() })?;
        }
        self.on_device = true;
        Ok(buffer)
    }

    unsafe fn bring_to_host(&mut self, device: &mut Device) -> Result<(), Error> {
        if let (false, Some(buffer)) = (self.on_host, &self.buffer) {
            // SAFETY: an allocation that is used is alive.
            device.download(buffer, 0, unsafe { self.span.contents() })?;
        }
        self.on_host = true;
        Ok(())
    }

    /// The place of `address` in its buffer.
    fn place(&self, address: usize) -> (&Buffer, u64) {
        (self.buffer.as_ref().expect("it is on the device"), (address - self.span.address) as u64)
    }
}

/// The allocations of the host that a device may work on. All calls must pass the same device.
///
/// The methods that move data are `unsafe` for one reason: each address that they are given must be in live memory,
/// which nothing else uses meanwhile, and which is writable if a kernel or a copy writes it.
#[derive(Default)]
pub struct Mirrors {
    /// By address.
    table: BTreeMap<usize, Mirror>,
    /// The static allocations that were evicted, and so stay out of the table.
    evicted: BTreeSet<usize>,
}

impl Mirrors {
    /// The start of the allocation that holds `address`.
    fn find(&self, address: usize) -> Option<usize> {
        self.table.range(..=address).next_back().filter(|(_, it)| address < it.span.end()).map(|(&start, _)| start)
    }

    /// The same for a whole span. One that runs over the end of its allocation is an error.
    fn find_span(&self, span: Span) -> Result<Option<usize>, Error> {
        let Some(start) = self.find(span.address) else { return Ok(None) };
        let (whole, reach) = (self.table[&start].span, span.end() - start);
        match reach <= whole.bytes {
            true => Ok(Some(start)),
            false => Err(Error::Invalid(format!("a view reaches {reach} bytes into an allocation of {}", whole.bytes))),
        }
    }

    fn mirror(&mut self, start: usize) -> &mut Mirror {
        self.table.get_mut(&start).expect("it was found")
    }

    /// Adds an allocation. Those that it overlaps have ended, but for borrowed ones that overlap each other, which merge.
    pub fn announce(&mut self, device: &mut Device, mut span: Span, origin: Origin) -> Result<(), Error> {
        let is_listed = || self.table.get(&span.address).is_some_and(|it| it.span == span && it.origin == origin);
        if span.bytes == 0 || origin.is_static() && (is_listed() || self.evicted.contains(&span.address)) {
            return Ok(());
        }
        while let Some((&start, old)) = self.table.range(..span.end()).next_back()
            && old.span.end() > span.address
        {
            if origin == Origin::Borrowed && old.origin == origin {
                let address = start.min(span.address);
                span = Span { address, bytes: old.span.end().max(span.end()) - address };
            }
            self.forget(device, start);
        }
        let buffer = (origin == Origin::Device).then(|| device.allocate(span.bytes as u64)).transpose()?;
        let on_device = origin != Origin::Borrowed && !origin.is_static();
        self.table.insert(span.address, Mirror { span, origin, buffer, on_host: true, on_device });
        Ok(())
    }

    /// Forgets the allocation that starts at `address`, with whatever only the device holds of it, unless it is static.
    pub fn release(&mut self, device: &mut Device, address: usize) {
        if self.table.get(&address).is_some_and(|it| !it.origin.is_static()) {
            self.forget(device, address);
        }
    }

    fn forget(&mut self, device: &mut Device, address: usize) {
        if let Some(buffer) = self.find(address).and_then(|start| self.table.remove(&start)?.buffer) {
            device.release(buffer);
        }
    }

    /// Forgets all allocations.
    pub fn clear(&mut self, device: &mut Device) {
        std::mem::take(self).table.into_values().filter_map(|it| it.buffer).for_each(|buffer| device.release(buffer));
    }

    /// Forgets the allocations of these origins.
    pub fn release_all(&mut self, device: &mut Device, origins: &[Origin]) {
        let chosen = self.table.extract_if(.., |_, it| origins.contains(&it.origin));
        chosen.filter_map(|(_, mirror)| mirror.buffer).for_each(|buffer| device.release(buffer));
    }

    /// Makes the allocation at `address` current on the host, which may then read it, or also write it.
    ///
    /// # Safety
    /// See [`Mirrors`].
    pub unsafe fn touch(&mut self, device: &mut Device, address: usize, access: Access) -> Result<(), Error> {
        let Some(start) = self.find(address) else { return Ok(()) };
        let mirror = self.mirror(start);
        // SAFETY: the caller vouches for the address.
        unsafe { mirror.bring_to_host(device) }?;
        mirror.on_device &= access != Access::Write;
        Ok(())
    }

    /// Makes the allocation at `address` current on the host, and no longer tracks it, unless it is constant.
    ///
    /// # Safety
    /// See [`Mirrors`].
    pub unsafe fn evict(&mut self, device: &mut Device, address: usize) -> Result<(), Error> {
        // SAFETY: the caller vouches for the address.
        unsafe { self.touch(device, address, Access::Read) }?;
        match self.find(address).map(|start| (start, self.table[&start].origin)) {
            None | Some((_, Origin::Constant)) => return Ok(()),
            Some((start, Origin::Static)) => _ = self.evicted.insert(start),
            Some(_) => {}
        }
        self.forget(device, address);
        Ok(())
    }

    /// Copies `from` to the address `to`: on the device if either end belongs there, and else on the host.
    ///
    /// # Safety
    /// See [`Mirrors`].
    pub unsafe fn copy(&mut self, device: &mut Device, from: Span, to: usize) -> Result<(), Error> {
        let to = Span { address: to, ..from };
        if from.bytes == 0 {
            return Ok(());
        }
        let (source, target) = (self.find_span(from)?, self.find_span(to)?);
        let is_device = |start: Option<usize>| start.is_some_and(|it| self.table[&it].origin == Origin::Device);
        let is_away = |start: Option<usize>| start.is_some_and(|it| !self.table[&it].on_host);
        let to_device =
            target.is_some() && (is_device(target) || !is_device(source) && (is_away(source) || is_away(target)));
        // SAFETY: the caller vouches for both spans. Their slices are not alive at the same time.
        unsafe {
            if let Some(start) = target {
                let mirror = self.mirror(start);
                let keep = mirror.span != to || source == target;
                match to_device {
                    true => _ = mirror.bring_to_device(device, keep)?,
                    false if keep => mirror.bring_to_host(device)?,
                    false => {}
                }
                (mirror.on_host, mirror.on_device) = (!to_device, to_device);
            }
            let is_read_there =
                |it: &&Mirror| it.buffer.is_some() && if to_device { it.on_device } else { !it.on_host };
            let source = source.map(|it| &self.table[&it]).filter(is_read_there).map(|it| it.place(from.address));
            match (source, target.filter(|_| to_device).map(|it| self.table[&it].place(to.address))) {
                (Some(source), Some(target)) => device.copy(source, target, from.bytes as u64),
                (Some((buffer, offset)), None) => device.download(buffer, offset, to.contents()),
                (None, Some((buffer, offset))) => device.upload(buffer, offset, from.view()),
                (None, None) => {
                    ptr::copy(from.view().as_ptr(), ptr::with_exposed_provenance_mut(to.address), from.bytes);
                    Ok(())
                }
            }
        }
    }

    /// As [`Device::launch`], on memory of the host.
    ///
    /// # Safety
    /// See [`Mirrors`].
    pub unsafe fn launch(
        &mut self,
        device: &mut Device,
        kernel: Kernel,
        workgroups: [u64; 3],
        spans: &[Span],
        push_constants: &[u8],
    ) -> Result<(), Error> {
        let used = |(number, &span): (usize, &Span)| (span, device.access(kernel, number));
        let uses: Vec<_> = spans.iter().enumerate().map(used).collect();
        let mut unknown = Vec::new();
        for (number, &(span, _)) in uses.iter().enumerate().filter(|(_, it)| it.1 != Access::Nothing && it.0.bytes > 0)
        {
            within(format_args!("the size of buffer {number}"), span.bytes as u64, device.limits.buffer_bytes)?;
            if self.find_span(span)?.is_none() {
                unknown.push(span);
            }
        }
        unknown.iter().try_for_each(|&span| self.announce(device, span, Origin::Borrowed))?;
        let mut spares = Vec::new();
        // SAFETY: the caller vouches for the spans.
        let mut outcome = unsafe { self.launch_known(device, kernel, workgroups, &uses, push_constants, &mut spares) };
        spares.into_iter().flatten().for_each(|spare| device.release(spare));
        for span in unknown {
            // SAFETY: as above.
            outcome = outcome.and_then(|()| unsafe { self.touch(device, span.address, Access::Read) });
            self.forget(device, span.address);
        }
        outcome
    }

    /// A span that Vulkan cannot bind, since it is empty or starts at an odd offset, goes through a spare buffer.
    unsafe fn launch_known(
        &mut self,
        device: &mut Device,
        kernel: Kernel,
        workgroups: [u64; 3],
        uses: &[(Span, Access)],
        push_constants: &[u8],
        spares: &mut Vec<Option<Buffer>>,
    ) -> Result<(), Error> {
        let start_of = |&(span, access): &(Span, Access)| {
            self.find(span.address).filter(|_| access != Access::Nothing && span.bytes > 0)
        };
        let starts: Vec<_> = uses.iter().map(start_of).collect();
        for (&(span, access), &start) in uses.iter().zip(&starts) {
            let Some(start) = start else {
                spares.push((access != Access::Nothing).then(|| device.allocate(0)).transpose()?);
                continue;
            };
            let mirror = self.mirror(start);
            // SAFETY: the caller vouches for the spans.
            unsafe { mirror.bring_to_device(device, true) }?;
            mirror.on_host &= access != Access::Write || mirror.origin == Origin::Constant;
            let place = mirror.place(span.address);
            let is_odd = !place.1.is_multiple_of(device.limits.binding_alignment);
            if let Some(spare) = spares.push_mut(is_odd.then(|| device.allocate(span.bytes as u64)).transpose()?) {
                let clashes = |&&(other, also): &&(Span, Access)| {
                    also.max(access) == Access::Write && other.address < span.end() && span.address < other.end()
                };
                if uses.iter().filter(clashes).count() > usize::from(access == Access::Write) {
                    let (offset, alignment) = (place.1, device.limits.binding_alignment);
                    return Err(Error::Invalid(format!(
                        "a view that overlaps another starts at byte {offset}, and the device needs a multiple of {alignment}"
                    )));
                }
                device.copy(place, (spare, 0), span.bytes as u64)?;
            }
        }
        let place = |number: usize| Some(self.table[&starts[number]?].place(uses[number].0.address));
        let binding = |number: usize| match &spares[number] {
            Some(spare) => Some(spare.into()),
            None => place(number).map(|(buffer, offset)| Binding {
                buffer,
                offset,
                bytes: uses[number].0.bytes.next_multiple_of(4) as u64,
            }),
        };
        let bindings: Vec<_> = (0..uses.len()).map(binding).collect();
        device.launch(kernel, workgroups, &bindings, push_constants)?;
        for (number, spare) in spares.iter().enumerate() {
            if let (Some(spare), Some(place), (span, Access::Write)) = (spare, place(number), uses[number]) {
                device.copy((spare, 0), place, span.bytes as u64)?;
            }
        }
        Ok(())
    }
}
