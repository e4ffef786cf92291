use super::StepCache;
use crate::check;
use crate::check::options::Options;
use crate::check::outcome::Step;
use crate::document::{Config, Workspace};

const NOTE: &str = r"# Notes

Let $A$ be symmetric.

Let $u = a + b$.

Suppose $c > 0$.

$$r = \nabla_x (x^\top A x) = 2 A x$$

$$s = u^2 - b^2 = a^2 + 2 a b = a (a - 2 b) = a^2 + 2 b a$$

Thus $$s = 2 a b + a^2$$

$$t = \sqrt{c^2} + \sigma(z) = c + 1 - \sigma(-z)$$

Let $\sigma$ be any activation function.

Let $u = a - b$.

## Other notes

The hinge loss is $$L = \max(0, 1 + y f)$$

$$3 v + k = v + m$$

so $$2 v = m - k$$";

fn check_steps(text: &str, cache: Option<&StepCache>) -> Vec<Step> {
    let (config, workspace) = (&Config::default(), &Workspace::default());
    let options = Options { config, strict: false, readings: true, workspace, cache, thread_count: 1 };
    check::check_file("note.md", text.to_owned(), &options).unwrap().steps
}

#[test]
fn a_cached_check_equals_a_fresh_one_after_each_edit() {
    let (cache, mut random) = (StepCache::default(), fastrand::Rng::with_seed(7));
    let original: Vec<&str> = NOTE.split("\n\n").collect();
    for _ in 0..40 {
        let mut paragraphs = original.clone();
        let [first, second] = [(); 2].map(|()| random.usize(..paragraphs.len()));
        match random.u8(..3) {
            0 => paragraphs.swap(first, second),
            1 => drop(paragraphs.remove(first)),
            _ => paragraphs.insert(first, original[second]),
        }
        let text = paragraphs.join("\n\n");
        assert_eq!(check_steps(&text, Some(&cache)), check_steps(&text, None), "{text}");
    }
}

#[test]
fn moved_steps_are_not_checked_again() {
    let cache = StepCache::default();
    let count_entries = || cache.lock().current.values().map(Vec::len).sum::<usize>();
    check_steps(NOTE, Some(&cache));
    let entry_count = count_entries();
    check_steps(&format!("A new first paragraph.\n\n{NOTE}"), Some(&cache));
    assert!(entry_count > 0 && count_entries() == entry_count);
}

#[test]
fn a_cancelled_check_stops() {
    let cache = StepCache::default();
    cache.set_cancelled(true);
    assert_eq!(check_steps(NOTE, Some(&cache)), []);
}
