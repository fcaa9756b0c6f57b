//! Reading the subscripts of `einsum`, such as `"...ij, ...jk -> ...ik"`.

use tenure_ir::{Result, ensure, error};

/// What names an axis. Below [`LETTERS`] it is a letter, in ASCII order. From there on it is an
/// axis of the ellipsis, counted from the last, which is how those broadcast.
pub(super) type Label = usize;

const LETTERS: usize = 52;

/// One more than the greatest label.
pub(super) const LABELS: usize = LETTERS + tenure_ir::shape::MAX_RANK;

/// A label for each axis of each operand, and of the result.
pub(super) struct Subscripts {
    pub(super) inputs: Vec<Vec<Label>>,
    /// All different, and all among the inputs.
    pub(super) output: Vec<Label>,
}

impl Subscripts {
    /// Reads `text` for operands of these `ranks`.
    pub(super) fn parse(text: &str, ranks: &[usize]) -> Result<Self> {
        let (left, right) = text.split_once("->").map_or((text, None), |(l, r)| (l, Some(r)));
        let (written, given) = (left.split(',').count(), ranks.len());
        ensure!(written == given, Argument, "it has subscripts for {written} arrays, not {given}");

        let (mut inputs, mut uses) = (Vec::new(), [0usize; LABELS]);
        for (n, (text, &rank)) in left.split(',').zip(ranks).enumerate() {
            let word = Word::parse(text)?;
            let letters = word.letters.len();
            ensure!(
                letters == rank || (letters < rank && word.ellipsis.is_some()),
                Shape,
                "array {n} has rank {rank}, but {:?} names {letters} axes",
                text.trim()
            );
            let labels = word.expand(rank - letters);
            labels.iter().for_each(|&label| uses[label] += 1);
            inputs.push(labels);
        }

        let unnamed = uses[LETTERS..].iter().filter(|&&uses| uses > 0).count();
        let word = match right {
            Some(text) => Word::parse(text)?,
            None => Word {
                letters: (0..LETTERS).filter(|&label| uses[label] == 1).collect(),
                ellipsis: Some(0),
            },
        };
        for (i, &label) in word.letters.iter().enumerate() {
            let name = name(label);
            ensure!(uses[label] > 0, Argument, "{name} is in the output but in no input");
            ensure!(!word.letters[..i].contains(&label), Argument, "the output repeats {name}");
        }
        ensure!(
            unnamed == 0 || word.ellipsis.is_some(),
            Argument,
            "the output needs '...' for the {unnamed} axes that it stands for in the inputs"
        );
        Ok(Self { inputs, output: word.expand(unnamed) })
    }
}

/// How a message speaks of a label.
pub(super) fn name(label: Label) -> String {
    match alphabet().nth(label) {
        Some(letter) => format!("{letter:?}"),
        None => format!("axis -{} of '...'", label - LETTERS + 1),
    }
}

fn alphabet() -> impl Iterator<Item = char> {
    ('A'..='Z').chain('a'..='z')
}

/// The subscripts of one array, as written.
struct Word {
    letters: Vec<Label>,
    /// How many letters come before it.
    ellipsis: Option<usize>,
}

impl Word {
    fn parse(text: &str) -> Result<Self> {
        let (before, after) = text.split_once("...").map_or((text, None), |(b, a)| (b, Some(a)));
        let mut letters = Self::letters(before)?;
        let ellipsis = after.map(|_| letters.len());
        letters.extend(Self::letters(after.unwrap_or_default())?);
        Ok(Self { letters, ellipsis })
    }

    fn letters(text: &str) -> Result<Vec<Label>> {
        let label = |found| {
            alphabet().position(|letter| letter == found).ok_or_else(|| match found {
                '.' => error!(Argument, "dots may only form one '...' for each array"),
                '-' | '>' => error!(Argument, "'-' and '>' may only form one '->'"),
                ',' => error!(Argument, "there can be only one output"),
                _ => error!(Argument, "{found:?} is not a letter from a to z or from A to Z"),
            })
        };
        text.chars().filter(|&found| found != ' ').map(label).collect()
    }

    /// The labels, when the ellipsis stands for so many axes.
    fn expand(mut self, unnamed: usize) -> Vec<Label> {
        let at = self.ellipsis.unwrap_or(0);
        self.letters.splice(at..at, (LETTERS..LETTERS + unnamed).rev());
        self.letters
    }
}
