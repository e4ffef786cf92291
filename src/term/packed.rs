//! A term as plain data, so that it can be made when the crate is built.

use super::node::Data;
use super::{Number, Op, Role, Shape, Term, TermArena, TermList};
use serde::{Deserialize, Serialize};

/// The nodes of a term, each after those that it refers to by position.
#[derive(Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Packed(Vec<PackedNode>);

#[derive(Serialize, Deserialize)]
struct PackedNode {
    op: Op,
    data: PackedData,
    args: &'static [u8],
    /// The rows and the columns, if it is no scalar.
    sizes: Option<[u8; 2]>,
    name: &'static str,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum PackedData {
    None,
    Number(i64, i64),
    Index(u32),
    Name,
    Symbol { role: Role, random: bool },
}

impl Term<'static> {
    /// `None` if it has a long number, or more than 256 distinct parts.
    #[allow(dead_code, reason = "build.rs calls it")]
    pub fn pack(self) -> Option<Packed> {
        let mut packed = Packed::default();
        self.pack_into(&mut packed, &mut Vec::new()).map(|_| packed)
    }

    fn pack_into(self, packed: &mut Packed, done: &mut Vec<Self>) -> Option<u8> {
        if let Some(position) = done.iter().position(|&other| other == self) {
            return position.try_into().ok();
        }
        let args = self.args().iter().map(|arg| arg.pack_into(packed, done)).collect::<Option<Vec<_>>>()?.leak();
        let sizes = match self.shape() {
            Shape::Scalar => None,
            Shape::Matrix(rows, columns) => Some([rows.pack_into(packed, done)?, columns.pack_into(packed, done)?]),
        };
        let data = match self.0.data {
            Data::None => PackedData::None,
            Data::Number(number) => {
                number.to_small_fraction().map(|(above, below)| PackedData::Number(above, below))?
            }
            Data::Index(index) => PackedData::Index(index),
            Data::Name(_) => PackedData::Name,
            Data::Symbol { role, random, .. } => PackedData::Symbol { role, random },
        };
        packed.0.push(PackedNode { op: self.op(), data, args, sizes, name: self.name() });
        done.push(self);
        (done.len() - 1).try_into().ok()
    }
}

impl<'a> TermArena<'a> {
    pub fn unpack(&self, packed: &Packed) -> Option<Term<'a>> {
        let mut done: Vec<Term<'a>> = Vec::with_capacity(packed.0.len());
        for &PackedNode { op, data, args, sizes, name } in &packed.0 {
            let earlier = |position: u8| done.get(usize::from(position)).copied();
            let args = args.iter().map(|&position| earlier(position)).collect::<Option<TermList>>()?;
            let shape = match sizes {
                None => Shape::Scalar,
                Some([rows, columns]) => Shape::Matrix(earlier(rows)?, earlier(columns)?),
            };
            let number;
            let (data, hint) = match data {
                PackedData::None => (Data::None, name),
                PackedData::Number(above, below) => {
                    number = Number::fraction(above, below)?;
                    (Data::Number(&number), "")
                }
                PackedData::Index(index) => (Data::Index(index), name),
                PackedData::Name => (Data::Name(name), ""),
                PackedData::Symbol { role, random } => (Data::Symbol { name, role, random }, ""),
            };
            done.push(self.intern(op, data, &args, Some(shape), hint));
        }
        done.pop()
    }
}
