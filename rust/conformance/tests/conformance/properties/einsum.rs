//! `einsum` on random subscripts, both well formed and not.

use tenure_ir::DType::{Float64, Int64};
use tenure_ir::ErrorKind;
use tenure_ops::linalg::einsum;

use super::trials;
use crate::plain::Plain;

#[test]
fn any_contraction_matches_one_loop_over_every_label() {
    const LETTERS: [char; 5] = ['a', 'B', 'c', 'Z', 'z'];
    trials(1000, |t| {
        let sizes = [t.pick(&[2, 70]), t.pick(&[0, 1, 2, 2, 2, 3]), 2, 3, t.pick(&[1, 4])];
        let (mut words, mut plains, mut arrays) = (Vec::new(), Vec::new(), Vec::new());
        let mut extents = [1; 5];
        for _ in 0..1 + t.below(5) {
            let own = sizes.map(|size| t.pick(&[size, size, size, 1]));
            let word: Vec<_> = (0..t.below(4)).map(|_| t.below(5)).collect();
            word.iter().filter(|&&l| own[l] != 1).for_each(|&l| extents[l] = own[l]);
            let (plain, array) = t.operand(Int64, &Vec::from_iter(word.iter().map(|&l| own[l])));
            words.push(word);
            plains.push(plain);
            arrays.push(array);
        }
        let mut output = Vec::new();
        for label in (0..5).filter(|label| words.concat().contains(label)) {
            if t.pick(&[false, true]) {
                output.insert(t.below(output.len() + 1), label);
            }
        }

        let shape: Vec<_> = output.iter().map(|&label| extents[label]).collect();
        let mut sums = vec![0.0; shape.iter().product()];
        for step in 0..extents.iter().product() {
            let at = |l: usize| step / extents[..l].iter().product::<usize>() % extents[l];
            let index = |word: &[usize], shape: &[usize]| {
                word.iter().zip(shape).fold(0, |index, (&l, size)| index * size + at(l) % size)
            };
            let factors = words.iter().zip(&plains).map(|(word, x)| x.at(index(word, &x.shape)));
            sums[index(&output, &shape)] += factors.product::<f64>();
        }

        let spell = |word: &Vec<usize>| String::from_iter(word.iter().map(|&l| LETTERS[l]));
        let text = Vec::from_iter(words.iter().map(spell)).join(",") + "->" + &spell(&output);
        t.operands.push(text.clone());
        t.expect(einsum(t.cx, &text, &arrays), &Plain::from_fn(Int64, &shape, |i| sums[i]), 0);
    });
}

#[test]
fn any_text_is_answered_or_refused_by_name() {
    const SOUND: [&str; 10] = ["i", "i", "j", "K", "...", "...", ",", "->", " ", ""];
    const UNSOUND: [&str; 9] = [".", "..", "-", ">", "1", "é", "\0", "\n", "𝑖"];
    let answered = std::cell::Cell::new(0);
    trials(20_000, |t| {
        let mut text = String::new();
        for _ in 0..t.below(8) {
            text += if t.below(12) == 0 { t.pick(&UNSOUND) } else { t.pick(&SOUND) };
        }
        let malformed =
            text.replace("...", "").replace("->", "").contains(|c| !"ijK, ".contains(c));
        let count = t.pick(&[0, 1, 1, 1, 2, 2]);
        let shapes: Vec<_> = (0..count).map(|_| vec![t.pick(&[0, 1, 2, 2]); t.below(4)]).collect();
        let arrays: Vec<_> = shapes.iter().map(|shape| t.operand(Float64, shape).1).collect();
        match einsum(t.cx, &text, &arrays) {
            Ok(_) => {
                assert!(!malformed, "{text:?} was accepted");
                answered.set(answered.get() + 1);
            }
            Err(error) => {
                assert!(matches!(error.kind(), ErrorKind::Argument | ErrorKind::Shape), "{error}");
                assert!(error.to_string().starts_with(&format!("{text:?}: ")), "{error}");
            }
        }
    });
    assert!(answered.get() > 250, "too few trials got past the parser");
}
