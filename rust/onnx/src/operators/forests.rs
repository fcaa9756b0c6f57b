//! Tree ensembles, in both of ONNX's forms, as the tables of `tree_ensemble`.

use rustc_hash::FxHashMap;
use tenure_backend::read;
use tenure_ir::{DType, Result, cancel, ensure, error};
use tenure_memory::{Allocator, Array};
use tenure_ops::{Context, logic, trees};

use super::classical::{classified, features, list, transformed, with_transform};
use crate::lower::op::Op;
use crate::lower::operator::{Operator, many, one};
use crate::lower::program::Settings;

macro_rules! with_nodes {
    ($more:literal) => {
        concat!(
            with_transform!(
                "base_values base_values_as_tensor nodes_falsenodeids nodes_featureids nodes_hitrates \
                 nodes_hitrates_as_tensor nodes_missing_value_tracks_true nodes_modes nodes_nodeids nodes_treeids \
                 nodes_truenodeids nodes_values nodes_values_as_tensor "
            ),
            $more
        )
    };
}

pub(super) const OPERATORS: &[Operator] = &[
    many(
        "TreeEnsembleClassifier",
        "x>??",
        with_nodes!("class_ids class_nodeids class_treeids class_weights class_weights_as_tensor classlabels_int64s"),
        |op| classified(op, op.cx.cast(&scores(op)?, DType::Float32)?, &op.table(7)?, op.node.tables[8].size() > 0),
    )
    .with_tables(|to, settings| by_ids(to, settings, "class")),
    one(
        "TreeEnsembleRegressor",
        "x",
        with_nodes!("aggregate_function=SUM|AVERAGE|MIN|MAX n_targets target_ids target_nodeids target_treeids target_weights target_weights_as_tensor"),
        |op| op.cx.cast(&transformed(op, scores(op)?)?, DType::Float32),
    )
    .with_tables(|to, settings| by_ids(to, settings, "target")),
    one(
        "TreeEnsemble",
        "x",
        with_transform!(
            "aggregate_function=0|1|2|3 leaf_targetids leaf_weights membership_values n_targets nodes_falseleafs \
             nodes_falsenodeids nodes_featureids nodes_hitrates nodes_missing_value_tracks_true nodes_modes nodes_splits \
             nodes_trueleafs nodes_truenodeids tree_roots"
        ),
        |op| op.cx.cast(&transformed(op, scores(op)?)?, op.peek(0)?.dtype()),
    )
    .with_tables(by_positions),
];

/// The tests, in the order of their numbers.
const MODES: [&str; 7] = [
    "BRANCH_LEQ",
    "BRANCH_LT",
    "BRANCH_GTE",
    "BRANCH_GT",
    "BRANCH_EQ",
    "BRANCH_NEQ",
    "BRANCH_MEMBER",
];

fn aggregate(settings: &Settings) -> &'static str {
    let (names, given) =
        (["average", "sum", "min", "max"], settings.text("aggregate_function", ""));
    let named = names.into_iter().find(|name| name.eq_ignore_ascii_case(&given));
    named.unwrap_or(names[settings.int("aggregate_function", 1).clamp(0, 3) as usize])
}

fn scores(op: &Op) -> Result<Array> {
    let (cx, x, aggregate) = (op.cx, features(op, 0)?, aggregate(op));
    let [nodes, thresholds] =
        [op.table(0)?, op.table(if x.dtype() == DType::Float64 { 2 } else { 1 })?];
    let (leaves, roots, bases) =
        (cx.cast(&op.table(3)?, x.dtype())?, op.table(4)?, cx.cast(&op.table(5)?, x.dtype())?);
    let (outputs, join) =
        (op.node.tables[6].size() as i32, if aggregate == "average" { "sum" } else { aggregate });
    let mut y = trees::tree_ensemble(cx, &x, &nodes, &thresholds, &leaves, &roots, outputs, join)?;
    match aggregate {
        "average" => y = cx.div(&y, roots.shape()[0] as f64)?,
        "min" | "max" => y = cx.pick(&logic::isinf(cx, &y)?, 0, &y)?,
        _ => (),
    }
    if bases.size() > 0 { cx.add(&y, &bases) } else { Ok(y) }
}

/// A node of either form. Its children are the one for true and the one for false.
enum Node {
    Branch {
        feature: i64,
        mode: usize,
        values: Vec<f64>,
        children: [usize; 2],
        missing_is_true: bool,
    },
    Leaf(Vec<(i64, f64)>),
}

fn doubles(allocator: Allocator, settings: &Settings, name: &str) -> Result<Vec<f64>> {
    let wide = format!("{name}_as_tensor");
    let x = list(allocator, settings, if settings.get(&wide).is_some() { &wide } else { name })?;
    allocator.pool().admit(8 * x.size())?;
    let mut values = vec![0.0; x.size()];
    read(&x, DType::Float64, 0, bytemuck::cast_slice_mut(&mut values)).map(|()| values)
}

fn malformed() -> tenure_ir::Error {
    error!(Format, "its lists do not describe trees")
}

/// The older form, in which nodes and leaves have ids. The attributes of the votes start with `role`.
fn by_ids(allocator: Allocator, settings: &Settings, role: &str) -> Result<Vec<Array>> {
    let of_node = |name: &str| settings.list(&format!("nodes_{name}"));
    let of_vote = |name: &str| settings.list(&format!("{role}_{name}"));
    let [trees, ids, columns, yes, no, missing] = [
        "treeids",
        "nodeids",
        "featureids",
        "truenodeids",
        "falsenodeids",
        "missing_value_tracks_true",
    ]
    .map(of_node);
    allocator.pool().admit(256 * (ids.len() + of_vote("ids").len()))?;
    let (thresholds, weights) = (
        doubles(allocator, settings, "nodes_values")?,
        doubles(allocator, settings, &format!("{role}_weights"))?,
    );
    let positions =
        FxHashMap::from_iter(trees.iter().zip(ids).enumerate().map(|(n, key)| (key, n)));
    let node = |(n, mode): (usize, &Vec<u8>)| {
        cancel::poll(100);
        if mode == b"LEAF" {
            return Some(Node::Leaf(Vec::new()));
        }
        let child = |ids: &[i64]| positions.get(&(trees.get(n)?, ids.get(n)?)).copied();
        let mode = MODES[..6].iter().position(|name| name.as_bytes() == mode)?;
        let (children, missing_is_true) =
            ([child(yes)?, child(no)?], missing.get(n).is_some_and(|&flag| flag != 0));
        Some(Node::Branch {
            feature: *columns.get(n)?,
            mode,
            values: vec![*thresholds.get(n)?],
            children,
            missing_is_true,
        })
    };
    let mut nodes = settings
        .texts("nodes_modes")
        .iter()
        .enumerate()
        .map(node)
        .collect::<Option<Vec<_>>>()
        .ok_or_else(malformed)?;
    let targets = of_vote("ids");
    let labels = list(allocator, settings, "classlabels_int64s")?;
    // With two classes, only one may have votes. Its score is then the second's.
    let is_binary = labels.size() == 2 && targets.iter().all(|target| *target == targets[0]);
    for (key, (&target, &weight)) in
        of_vote("treeids").iter().zip(of_vote("nodeids")).zip(targets.iter().zip(&weights))
    {
        if let Some(Node::Leaf(votes)) = positions.get(&key).and_then(|&n| nodes.get_mut(n)) {
            votes.push((if is_binary { 0 } else { target }, weight));
        }
    }
    let roots = Vec::from_iter((0..trees.len()).filter(|&n| n == 0 || trees[n] != trees[n - 1]));
    let outputs = if role == "target" {
        settings.count("n_targets")?
    } else if is_binary {
        1
    } else {
        labels.size()
    };
    let mut bases = doubles(allocator, settings, "base_values")?;
    if is_binary && bases.len() == 2 {
        bases.remove(usize::from(targets.first() != Some(&1)));
    }
    let mut tables = tables(allocator, settings, &nodes, &roots, (outputs, &bases))?;
    let is_probability = usize::from(weights.iter().all(|&weight| weight >= 0.0));
    tables.extend([labels, Context::new(allocator).count_to(is_probability)?]);
    Ok(tables)
}

/// The newer form, in which the leaves have lists of their own.
fn by_positions(allocator: Allocator, settings: &Settings) -> Result<Vec<Array>> {
    let floats = |name: &str| doubles(allocator, settings, name);
    let (modes, splits, members, weights) = (
        floats("nodes_modes")?,
        floats("nodes_splits")?,
        floats("membership_values")?,
        floats("leaf_weights")?,
    );
    allocator.pool().admit(256 * (modes.len() + weights.len() + members.len()))?;
    let (mut sets, of_node) = (members.split(|value| value.is_nan()), |name: &str, n: usize| {
        settings.list(name).get(n).copied()
    });
    let branch = |n: usize| {
        cancel::poll(100);
        let child = |ids: &str, is_leaf: &str| {
            let (position, is_leaf) =
                (usize::try_from(of_node(ids, n)?).ok()?, of_node(is_leaf, n)? != 0);
            if is_leaf {
                position.checked_add(modes.len())
            } else {
                Some(position).filter(|&position| position < modes.len())
            }
        };
        let children = [
            child("nodes_truenodeids", "nodes_trueleafs")?,
            child("nodes_falsenodeids", "nodes_falseleafs")?,
        ];
        let mode = Some(modes[n] as usize).filter(|&mode| mode < MODES.len())?;
        let values = if mode == 6 { sets.next()?.to_vec() } else { vec![*splits.get(n)?] };
        let missing_is_true =
            of_node("nodes_missing_value_tracks_true", n).is_some_and(|flag| flag != 0);
        Some(Node::Branch {
            feature: of_node("nodes_featureids", n)?,
            mode,
            values,
            children,
            missing_is_true,
        })
    };
    let leaves = settings
        .list("leaf_targetids")
        .iter()
        .zip(weights)
        .map(|(&target, weight)| Some(Node::Leaf(vec![(target, weight)])));
    let nodes = (0..modes.len())
        .map(branch)
        .chain(leaves)
        .collect::<Option<Vec<_>>>()
        .ok_or_else(malformed)?;
    let roots = Vec::from_iter(settings.list("tree_roots").iter().map(|&root| root as usize));
    tables(allocator, settings, &nodes, &roots, (settings.count("n_targets")?, &[]))
}

/// The tests of all the trees, each after its children. A place is a test, or `-1 - n` for a leaf.
#[derive(Default)]
struct Tests {
    rows: Vec<[i32; 4]>,
    /// Each with whether a feature must be less than it, and not just at most that.
    thresholds: Vec<(f64, bool)>,
}

impl Tests {
    fn add(&mut self, feature: i32, threshold: (f64, bool), [low, high, missing]: [i32; 3]) -> i32 {
        self.rows.push([feature, low, high, missing]);
        self.thresholds.push(threshold);
        self.rows.len() as i32 - 1
    }

    /// Adds what a branch does, and gives where that starts.
    fn branch(
        &mut self,
        feature: i32,
        (mode, values): (usize, &[f64]),
        [yes, no]: [i32; 2],
        missing_is_true: bool,
    ) -> i32 {
        let missing = if missing_is_true || mode == 5 { yes } else { no };
        if mode < 4 {
            let (low, high) = if mode < 2 { (yes, no) } else { (no, yes) };
            return self.add(feature, (values[0], matches!(mode, 1 | 2)), [low, high, missing]);
        }
        let (equal, other) = if mode == 5 { (no, yes) } else { (yes, no) };
        values.iter().fold(other, |other, &value| {
            let at_most = self.add(feature, (value, true), [other, equal, missing]);
            self.add(feature, (value, false), [at_most, other, missing])
        })
    }
}

/// The nodes, the thresholds in each precision, the leaves, the trees, the bases, and a count of the outputs.
fn tables(
    allocator: Allocator,
    settings: &Settings,
    nodes: &[Node],
    roots: &[usize],
    (outputs, bases): (usize, &[f64]),
) -> Result<Vec<Array>> {
    let (mut tests, mut leaves, mut starts) = (Tests::default(), Vec::new(), Vec::new());
    let (mut places, mut is_open, mut is_narrow) =
        (vec![None::<i32>; nodes.len()], vec![false; nodes.len()], true);
    // The tables are reversed in the end, so the last tree goes first.
    for &root in roots.iter().rev() {
        let (mut path, mut target) = (vec![root], None);
        is_narrow &= places.get(root).ok_or_else(malformed)?.is_none();
        while let Some(&n) = path.last() {
            cancel::poll(100);
            let place = match nodes.get(n).ok_or_else(malformed)? {
                Node::Leaf(votes) => {
                    ensure!(
                        votes.iter().all(|vote| (0..outputs as i64).contains(&vote.0)),
                        Format,
                        "a leaf votes for no output"
                    );
                    is_narrow &= votes.iter().all(|vote| *target.get_or_insert(vote.0) == vote.0);
                    leaves.push(votes);
                    -(leaves.len() as i32)
                }
                &Node::Branch { feature, mode, ref values, children, missing_is_true } => {
                    let known = children.map(|child| places.get(child).copied().flatten());
                    let [Some(yes), Some(no)] = known else {
                        let child = children[usize::from(known[1].is_none())];
                        is_open[n] = true;
                        ensure!(
                            is_open.get(child) == Some(&false),
                            Format,
                            "a tree leads back into itself, or to no node"
                        );
                        path.push(child);
                        continue;
                    };
                    tests.branch(
                        feature.try_into().map_err(|_| malformed())?,
                        (mode, values),
                        [yes, no],
                        missing_is_true,
                    )
                }
            };
            (places[n], is_open[n]) = (Some(place), false);
            path.pop();
        }
        starts.push([places[root].expect("it has been placed"), target.unwrap_or(0) as i32]);
        // What two trees share may not vote for the output of each.
        is_narrow &= roots.len() == 1 || settings.get("tree_roots").is_none() || outputs == 1;
    }
    if tests.rows.is_empty() {
        tests.add(0, (0.0, false), [-1; 3]);
    }
    let (cx, count, join) = (Context::new(allocator), tests.rows.len(), aggregate(settings));
    let turned = |place: i32| if place < 0 { place } else { count as i32 - 1 - place };
    let rows = tests.rows.iter().rev().map(|&[feature, low, high, missing]| {
        [feature, turned(low), turned(high), turned(missing)]
    });
    let doubles = tests
        .thresholds
        .iter()
        .rev()
        .map(|&(value, is_strict)| if is_strict { value.next_down() } else { value });
    let singles = tests.thresholds.iter().rev().map(|&(value, is_strict)| {
        if is_strict { (value as f32).next_down() } else { value as f32 }
    });
    let width = if is_narrow { 1 } else { outputs };
    let value = |votes: &[(i64, f64)], output: usize| {
        let own =
            votes.iter().filter(|vote| is_narrow || vote.0 == output as i64).map(|vote| vote.1);
        match join {
            "min" => own.fold(f64::INFINITY, f64::min),
            "max" => own.fold(f64::NEG_INFINITY, f64::max),
            _ => own.sum(),
        }
    };
    let values = cx.table(
        DType::Float64,
        &[leaves.len(), width],
        leaves.iter().flat_map(|votes| (0..width).map(|n| value(votes, n))),
    )?;
    let is_single =
        leaves.iter().flat_map(|votes| votes.iter()).all(|vote| f64::from(vote.1 as f32) == vote.1);
    let starts = starts
        .iter()
        .rev()
        .map(|&[root, target]| [turned(root), if is_narrow { target } else { 0 }]);
    Ok(vec![
        cx.table(DType::Int32, &[count, 4], rows.flatten())?,
        cx.table(DType::Float32, &[count], singles)?,
        cx.table(DType::Float64, &[count], doubles)?,
        if is_single { cx.cast(&values, DType::Float32)? } else { values },
        cx.table(DType::Int32, &[roots.len(), 2], starts.flatten())?,
        cx.table(DType::Float64, &[bases.len()], bases.iter().copied())?,
        tenure_ops::views::spread(&cx.fill(DType::Bool, &[], 0.into())?, &[outputs])?,
    ])
}
