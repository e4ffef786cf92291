#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| derivcheck_fuzz::document("input.ipynb", text));
