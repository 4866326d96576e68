//! Random launches, copies and accesses through `Mirrors` leave what they leave in plain arrays.

#![allow(unsafe_code, reason = "all spans lie in arrays that outlive their use")]

use terrace_filetest::{Failed, Trial};
use terrace_vulkan::Access;
use terrace_vulkan::internal::{Mirrors, Origin, Span};

use crate::Lavapipe;
use crate::tools::{Dispatch, GLSLANG, compile};

const MIX: &str = "#version 450
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) buffer B { uint b[]; };
void main() { uint i = gl_WorkGroupID.x; b[i] = 3 * b[i] + a[i] + 1; }";

const WORDS: usize = 12;
const ORIGINS: [Option<Origin>; 5] =
    [Some(Origin::Heap), Some(Origin::Device), Some(Origin::Borrowed), Some(Origin::Static), None];

pub(crate) fn trials(lavapipe: &Lavapipe) -> Vec<Trial> {
    let trial = |(name, staging)| lavapipe.trial(name, &[GLSLANG], move |_| agrees_with_arrays(staging));
    [("mirrors::mapped", false), ("mirrors::staged", true)].map(trial).into()
}

fn agrees_with_arrays(staging: bool) -> Result<(), Failed> {
    let (mut mirrors, device) = (Mirrors::default(), &mut crate::open(staging)?);
    let kernel = Dispatch::new(&compile(MIX, "vulkan1.1")?, [1; 3]).kernel(device)?;
    let (mut expected, mut memory) = ([[0_u32; WORDS]; ORIGINS.len()], [[0_u32; WORDS]; ORIGINS.len()]);
    let base = memory.as_mut_ptr();
    let span = |array: usize, start: usize, count: usize| Span {
        address: base.expose_provenance() + 4 * (array * WORDS + start),
        bytes: 4 * count,
    };
    for (array, origin) in ORIGINS.into_iter().enumerate() {
        origin.map_or(Ok(()), |origin| mirrors.announce(device, span(array, 0, WORDS), origin))?;
        unsafe { mirrors.touch(device, span(array, 0, 0).address, Access::Write) }?;
    }
    let mut rng = fastrand::Rng::with_seed(staging.into());
    for step in 0..2000 {
        // The last steps stay on the device, and fill several batches.
        let (arrays, kinds) = if step < 1200 { (ORIGINS.len(), 8) } else { (4, 3) };
        let count = if rng.bool() { WORDS } else { rng.usize(..WORDS) };
        let [(a, from), (b, to)] = [(); 2].map(|()| (rng.usize(..arrays), rng.usize(..=WORDS - count)));
        let (source, target, words) = (span(a, from, count), span(b, to, count), expected[a]);
        match rng.usize(..kinds) {
            0..3 if a != b => {
                unsafe { mirrors.launch(device, kernel, [count as u64, 1, 1], &[source, target], &[]) }?;
                for (word, added) in expected[b][to..][..count].iter_mut().zip(&words[from..]) {
                    *word = word.wrapping_mul(3).wrapping_add(*added).wrapping_add(1);
                }
            }
            3..6 => {
                unsafe { mirrors.copy(device, source, target.address) }?;
                expected[b][to..][..count].copy_from_slice(&words[from..][..count]);
            }
            6 => unsafe {
                mirrors.touch(device, span(a, 0, 0).address, Access::Write)?;
                ((*base.add(a))[0], expected[a][0]) = (step, step);
            },
            7 => unsafe {
                mirrors.touch(device, span(a, 0, 0).address, Access::Read)?;
                assert_eq!(*base.add(a), words, "step {step}");
            },
            _ => {}
        }
    }
    (0..ORIGINS.len()).try_for_each(|array| unsafe { mirrors.evict(device, span(array, 0, 0).address) })?;
    assert_eq!(memory, expected);
    Ok(device.wait()?)
}
