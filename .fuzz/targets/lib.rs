//! What the document targets share.

/// Checks a document. Every place that the result names must lie in the text.
pub fn document(name: &str, source: &str) {
    let Ok(file) = derivcheck::check_document(name, source) else { return };
    let fixes = file.steps.iter().filter_map(|step| Some(&step.outcome.fix.as_ref()?.range));
    let steps = file.steps.iter().map(|step| &step.range);
    for range in steps.chain(fixes).chain(file.messages.iter().map(|message| &message.range)) {
        assert!(file.text.get(range.clone()).is_some(), "{range:?} is not in the text");
    }
}
