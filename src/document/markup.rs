//! The table of environment, directive and tag names in `grammar/markup.table`.

use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// From a class and a member to the first member of its line.
static TABLE: LazyLock<FxHashMap<(&str, &str), &str>> = LazyLock::new(|| {
    let mut table = FxHashMap::default();
    for line in include_str!("../../grammar/markup.table").lines().filter(|line| !line.starts_with('#')) {
        if let [class, members @ ..] = &line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
            table.extend(members.iter().map(|member| ((*class, *member), members[0])));
        }
    }
    table
});

pub(super) fn is_member(class: &str, name: &str) -> bool {
    TABLE.contains_key(&(class, name.trim_end_matches('*')))
}

pub(super) fn is_math_environment(name: &str) -> bool {
    is_member("display", name) || is_member("inner", name)
}

/// The standard name of a region, or else its own in lower case.
pub(super) fn get_region_name(name: &str) -> String {
    let name = name.trim().trim_end_matches('*').to_lowercase();
    let name = ["prf:", "proof:", "callout-"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name);
    TABLE.get(&("region", name)).copied().unwrap_or(name).to_owned()
}

pub(super) fn is_known_region(name: &str) -> bool {
    is_member("region", &get_region_name(name))
}
