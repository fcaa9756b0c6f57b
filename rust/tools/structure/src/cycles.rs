//! Finding the cycles among the files of one crate.
//!
//! A file depends on those that define what it mentions. One that only declares modules and
//! re-exports is passed through, and is on no cycle.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::modules::Modules;
use crate::names;

/// For each file, the files that it depends on, each with the first line that says so.
type Edges = Vec<BTreeMap<usize, usize>>;

/// Describes a shortest cycle through each file that is on one.
pub fn among(modules: &Modules) -> Vec<String> {
    let edges = edges(modules);
    let cycles: BTreeSet<_> = (0..edges.len()).filter_map(|file| shortest(&edges, file)).collect();
    cycles.iter().map(|cycle| describe(modules, &edges, cycle)).collect()
}

fn edges(modules: &Modules) -> Edges {
    let mut edges = vec![BTreeMap::new(); modules.files.len()];
    for (index, module) in modules.modules.iter().enumerate() {
        for mention in &module.mentions {
            let Some(definer) = names::definer(modules, index, mention) else { continue };
            let used = modules.modules[definer].file;
            if used != module.file && modules.files[used].has_code {
                edges[module.file].entry(used).or_insert(mention.line);
            }
        }
    }
    edges
}

/// The files of a shortest cycle through `start`, in order from the lowest.
fn shortest(edges: &Edges, start: usize) -> Option<Vec<usize>> {
    let (mut paths, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(mut path) = paths.pop_front() {
        let next = &edges[*path.last()?];
        if next.contains_key(&start) {
            let lowest = (0..path.len()).min_by_key(|&position| path[position])?;
            path.rotate_left(lowest);
            return Some(path);
        }
        let unseen = next.keys().filter(|&&file| seen.insert(file));
        paths.extend(unseen.map(|&file| [&path[..], &[file]].concat()));
    }
    None
}

fn describe(modules: &Modules, edges: &Edges, cycle: &[usize]) -> String {
    let mut text = "These files depend on each other in a cycle:".to_owned();
    for (&from, to) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
        let (file, line) = (&modules.files[from], edges[from][to]);
        let source = file.text.lines().nth(line - 1).unwrap_or_default().trim();
        text += &format!("\n  {}:{line}: {source}", file.name());
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The cycles of a crate in which `b` uses `a`, whose source is given.
    fn cycles_with(a: &str) -> Vec<String> {
        among(&Modules::of(&[
            ("lib.rs", "mod a; mod b; mod parts; pub use a::A; pub use b::{B as Renamed, b};"),
            ("a.rs", &format!("pub struct A;\n{a}")),
            (
                "b.rs",
                "use crate::A; pub struct B; wrap! { pub fn b() {} } macro_rules! m { () => {} }",
            ),
            ("parts/mod.rs", "mod leaf; pub use leaf::*; pub use super::b::*;"),
            ("parts/leaf.rs", "pub struct Leaf;"),
        ]))
    }

    #[test]
    fn a_cycle_is_found_however_its_edge_is_written() {
        for a in [
            "use crate::b::B;",
            "use crate::{parts::Leaf, b::{self}};",
            "use super::b::*;",
            "use crate::Renamed;",
            "use crate::parts::B;",
            "use crate::parts as p; fn f() { p::b() }",
            "use crate::parts::*; fn f(_: B) {}",
            "fn f() { use crate::b; }",
            "fn f() { (0..crate::b()).len() }",
            "fn f() { wrap!(super::b::B::new()) }",
            "macro_rules! n { () => { $crate::Renamed } }",
            "fn f() { m!() }",
            "mod inner { type T = super::super::Renamed; }",
            "#[cfg(not(test))] use crate::b::B;",
            "#[cfg(test)] fn t() {} use crate::b::B;",
        ] {
            assert_eq!(cycles_with(a).len(), 1, "{a}");
        }
    }

    #[test]
    fn tests_comments_and_shared_re_exports_make_no_cycle() {
        for a in [
            "use crate::parts::Leaf;",
            "use crate::parts::*; fn f(leaf: Leaf) { leaf.b() }",
            "#[cfg(test)] mod tests { use crate::b::B; }",
            "impl A { #[cfg(all(test, unix))] fn f(_: crate::b::B) {} }",
            "/// [crate::b::B]\nconst TEXT: &str = \"crate::b::B\";",
            "use other::b::B; fn f(b: B) {}",
        ] {
            assert_eq!(cycles_with(a), [""; 0], "{a}");
        }
    }

    #[test]
    fn a_cycle_is_shown_by_its_lines() {
        let cycles = among(&Modules::of(&[
            ("lib.rs", "mod a;\nmod b;\nfn root() { a::f() }"),
            ("a.rs", "pub fn f() { crate::b::g() }"),
            ("b.rs", "\nuse crate::root;\npub fn g() {}"),
        ]));
        let [cycle] = &cycles[..] else { panic!("{cycles:?}") };
        let lines =
            ["lib.rs:3: fn root() { a::f() }", "a.rs:1: pub fn f()", "b.rs:2: use crate::root;"];
        assert!(lines.iter().all(|line| cycle.contains(line)), "{cycle}");
    }
}
