(* What the words of the theorem mean. The theorem is at the end of the file. *)
Require Import Reals Lra Lia Psatz List Ensembles FunctionalExtensionality.
Import ListNotations.
Open Scope R_scope.

Definition integer (x : R) : Prop := exists z : Z, x = IZR z.

(* x^y. A base that is not positive needs a whole exponent, and 0^0 = 1. *)
Definition power (x y : R) : R :=
  if Rlt_dec 0 x then exp (y * ln x)
  else if Req_EM_T y (IZR (Int_part y)) then powerRZ x (Int_part y) else 0.

Definition sign (x : R) : R := if Rlt_dec 0 x then 1 else if Rlt_dec x 0 then -1 else 0.

Definition sigmoid (x : R) : R := 1 / (1 + exp (- x)).

(* The integers from m to n. *)
Definition range (m n : R) : list R :=
  map (fun k => IZR (Int_part m + Z.of_nat k)) (seq 0 (Z.to_nat (Int_part n - Int_part m + 1))).

Definition among (x : R) (S : list R) : Prop := List.In x S.

Fixpoint sum (S : list R) (f : R -> R) : R := match S with [] => 0 | i :: rest => f i + sum rest f end.

Fixpoint product (S : list R) (f : R -> R) : R := match S with [] => 1 | i :: rest => f i * product rest f end.

(* A vector is the function that gives its entries, counted from 1. *)
Definition vector : Type := R -> R.

Definition add (u v : vector) : vector := fun j => u j + v j.

Definition scale (c : R) (v : vector) : vector := fun j => c * v j.

Definition zero : vector := fun _ => 0.

Definition dot (d : R) (u v : vector) : R := sum (range 1 d) (fun j => u j * v j).

(* The p-norm of a vector with d entries. *)
Definition norm (p d : R) (v : vector) : R := power (sum (range 1 d) (fun j => power (Rabs (v j)) p)) (1 / p).

Definition anywhere {A : Type} (x : A) : Prop := True.

(* The set of the points of S at which f is greatest. *)
Definition argmax {A : Type} (S : A -> Prop) (f : A -> R) : A -> Prop :=
  fun x => S x /\ forall y, S y -> f y <= f x.

(* The set of the points of S at which f is least. *)
Definition argmin {A : Type} (S : A -> Prop) (f : A -> R) : A -> Prop :=
  fun x => S x /\ forall y, S y -> f x <= f y.

Definition proportional {A : Type} (S : A -> Prop) (f g : A -> R) : Prop :=
  exists c, c <> 0 /\ forall x, S x -> f x = c * g x.

Definition differ_by_constant {A : Type} (S : A -> Prop) (f g : A -> R) : Prop :=
  exists c, forall x, S x -> f x = g x + c.
