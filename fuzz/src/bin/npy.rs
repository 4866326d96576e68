//! Any bytes are an `.npy` or `.npz` file or get an error, and an array reads back as it is written.
#![no_main]

use terrace::array::{Archive, Array};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let mut arrays = vec![Array::from_npy(file.to_vec())];
    if let Ok(archive) = Archive::open(file) {
        arrays.extend(archive.names().map(|name| archive.array(name)));
    }
    for array in arrays.into_iter().flatten() {
        let mut written = Vec::new();
        array.write_npy(&mut written).unwrap();
        assert_eq!(Array::from_npy(written), Ok(array));
    }
});
