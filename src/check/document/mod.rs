//! Checks a document. `blocks` and `statements` traverse it, `link` checks each link of a chain, and `stated` checks
//! the results that have no derivation.

mod blocks;
mod chain;
mod checker;
mod chunks;
mod link;
mod prefetch;
mod stated;
mod statements;
mod stationarity;

use super::findings::Findings;
use super::options::Options;
use super::step_cache::StepCache;
use crate::document::Document;
use crate::hir;
use checker::DocumentChecker;
use typed_arena::Arena;

pub fn check_document(document: &Document, options: &Options<'_>) -> Findings {
    let (blocks, trees, own_cache) = (hir::lower_document(document), Arena::new(), StepCache::unbounded());
    let is_parallel = options.thread_count > 1;
    let cache = options.cache.or(is_parallel.then_some(&own_cache));
    if let Some(cache) = cache.filter(|_| is_parallel) {
        prefetch::fill_cache(document, &blocks, options, cache);
    }
    let mut checker = DocumentChecker::new(document, &blocks, &trees, &options.config.givens, options.readings, cache);
    checker.check_blocks(None);
    checker.findings
}
