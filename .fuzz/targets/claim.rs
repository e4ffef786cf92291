#![no_main]

// A claim, then its givens, each after ` ;; `.
libfuzzer_sys::fuzz_target!(|input: &str| {
    let parts: Vec<_> = input.split(" ;; ").collect();
    let outcome = derivcheck::check_claim(parts[0], &parts[1..]);
    assert!(!outcome.reason.contains("a proof and a counterexample disagree"));
});
