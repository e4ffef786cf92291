#![no_main]

use derivcheck::syntax::{self, Macros};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for tree in [syntax::parse(text, 0, &Macros::default()).into_tree(), syntax::parse_statement(text)] {
        assert!(tree.error().is_none_or(|notice| text.get(notice.span.range()).is_some()));
    }
});
