//! What a case can call: any operation of the catalogue, and the few functions outside it.

use tenure_ir::Result;
use tenure_ops::catalogue::{self, Operation, Param};
use tenure_ops::{Context, ParamKind, Value, indexing, print, set_selected};

use super::Outcome;
use crate::plain::Plain;

#[derive(Clone, Copy)]
pub enum Subject {
    Operation(&'static Operation),
    Print,
    /// `x[index] = value`.
    Set,
    /// `x[index] = x[source]`.
    SetFromSelf,
}

const X: Param = required("x", ParamKind::Array);
const INDEX: Param = required("index", ParamKind::Indices);

const fn required(name: &'static str, kind: ParamKind) -> Param {
    Param { name, kind, written: "", optional: false, default: None }
}

impl Subject {
    pub fn named(name: &str) -> Option<Self> {
        let operations = catalogue::all().iter().copied().map(Self::Operation);
        let mut all = operations.chain([Self::Print, Self::Set, Self::SetFromSelf]);
        all.find(|subject| subject.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Operation(operation) => operation.name(),
            Self::Print => "print",
            Self::Set => "set",
            Self::SetFromSelf => "set_from_self",
        }
    }

    pub fn params(self) -> &'static [Param] {
        match self {
            Self::Operation(operation) => operation.params,
            Self::Print => &[X],
            Self::Set => const { &[X, INDEX, required("value", ParamKind::Operand)] },
            Self::SetFromSelf => const { &[X, INDEX, required("source", ParamKind::Indices)] },
        }
    }

    /// Whether some of its calls need a factorization, which no GPU does.
    pub fn may_factorize(self) -> bool {
        let family =
            catalogue::FAMILIES.iter().find(|family| family.title.starts_with("Factorizations"));
        family.unwrap().operations.iter().any(|operation| operation.name() == self.name())
            || ["matrix_norm", "matrix_power", "matrix_rank", "nuclear_norm", "polyfit"]
                .contains(&self.name())
    }

    /// How many floats its result may lie from the correctly rounded one, if its documentation
    /// says "within so many ULP" of the exact value. Rounding that value adds half of one.
    pub fn stated_ulps(self) -> Option<u64> {
        let Self::Operation(operation) = self else { return None };
        let doc = operation.doc.concat();
        let bound = doc.split_once(" ULP")?.0.rsplit_once("within ")?.1;
        Some((bound.parse::<f64>().ok()? + 0.5) as u64)
    }

    pub fn call(self, cx: Context, mut arguments: Vec<Value>) -> Result<Outcome> {
        let results = match (self, &mut arguments[..]) {
            (Self::Operation(operation), arguments) => operation.run_all(cx, arguments)?,
            (Self::Print, [Value::Array(x)]) => {
                let place = format!(" on {}", x.device());
                return print(x).map(|text| Outcome::Text(text.trim_end_matches(&place).into()));
            }
            (_, [Value::Array(x), Value::Indices(index), value]) => {
                if let Value::Indices(source) = value {
                    *value = Value::Array(indexing::get(cx, x, source)?);
                }
                let before = Plain::of(x);
                let copy = [Value::Array(x.clone()), Value::Indices(index.clone()), value.clone()];
                let set_at =
                    catalogue::find("setAt").unwrap().run(cx, &copy).map(|x| Plain::of(&x));
                drop(copy);
                let written = match value {
                    Value::Array(array) => set_selected(cx, x, index, (&*array).into()),
                    &mut Value::Number(number) => set_selected(cx, x, index, number.into()),
                    _ => unreachable!("the parameter is an operand"),
                };
                written.inspect_err(|_| assert!(Plain::of(x) == before, "a failed set wrote"))?;
                assert!(set_at.is_ok_and(|copy| copy == Plain::of(x)), "setAt differs from set");
                vec![x.clone()]
            }
            _ => unreachable!("the arguments were decoded from the parameters"),
        };
        Ok(Outcome::Arrays(results.iter().map(Plain::of).collect()))
    }
}
