(* Which of negative, zero and positive x may be. *)
Definition may (s : bool * bool * bool) (x : R) : Prop :=
  let '(n, z, p) := s in (if n then True else 0 <= x) /\ (if z then True else x <> 0) /\ (if p then True else x <= 0).

Lemma may_any x : may (true, true, true) x.
Proof. easy. Qed.

Lemma may_both {a b c n z p x} : may (a, b, c) x -> may (n, z, p) x -> may (a && n, b && z, c && p)%bool x.
Proof. intros (? & ? & ?) (? & ? & ?). repeat split; [destruct a | destruct b | destruct c]; trivial. Qed.

Lemma may_cases n z p x : may (n, z, p) x <-> x < 0 /\ n = true \/ x = 0 /\ z = true \/ 0 < x /\ p = true.
Proof.
  split.
  - intros (N & Z & P). destruct (Rtotal_order x 0) as [| [|]]; [destruct n | destruct z | destruct p]; auto; lra.
  - intros [[? ->] | [[? ->] | [? ->]]]; repeat split; try match goal with |- if ?b then _ else _ => destruct b end; lra.
Qed.

Lemma may_opposite {n z p x} : may (n, z, p) x -> may (p, z, n) (- x).
Proof. rewrite !may_cases. intuition (auto with real). Qed.

Lemma may_sum {a b c n z p x y} : may (a, b, c) x -> may (n, z, p) y ->
  may (a || n, b && z || a && p || c && n, c || p)%bool (x + y).
Proof.
  rewrite !may_cases.
  intros [[? ->] | [[? ->] | [? ->]]] [[? ->] | [[? ->] | [? ->]]]; cbn; rewrite ?Bool.orb_true_r;
    destruct (Rtotal_order (x + y) 0) as [| [|]]; auto; exfalso; lra.
Qed.

Lemma may_product {a b c n z p x y} : may (a, b, c) x -> may (n, z, p) y ->
  may (a && p || c && n, b || z, a && n || c && p)%bool (x * y).
Proof.
  rewrite !may_cases.
  intros [[? ->] | [[-> ->] | [? ->]]] [[? ->] | [[-> ->] | [? ->]]]; cbn; rewrite ?Bool.orb_true_r; auto with real;
    (left + (right; right)); split; trivial; nra.
Qed.

Lemma may_inverse {n z p x} : may (n, z, p) x -> may (n, z, p) (/ x).
Proof. rewrite !may_cases. intros [[] | [[-> ?] | []]]; auto using Rinv_0, Rinv_lt_0_compat, Rinv_0_lt_compat. Qed.

Lemma may_abs {n z p x} : may (n, z, p) x -> may (false, z, true) (Rabs x).
Proof. intros (_ & Z & _). repeat split; [apply Rabs_pos | destruct z; auto using Rabs_no_R0]. Qed.

Lemma may_pow {n z p x} k : may (n, z, p) x -> may (n && Nat.odd k, z, true)%bool (x ^ k).
Proof.
  intros (N & Z & _). repeat split; [| destruct z; auto using pow_nonzero].
  destruct n; cbn; [| now apply pow_le]. rewrite <- Nat.negb_even. destruct (Nat.even k) eqn:E; cbn; trivial.
  apply Nat.even_spec in E as [h ->]. rewrite pow_mult. apply pow_le, pow2_ge_0.
Qed.

Lemma may_root {n z p x} : may (n, z, p) x -> may (false, n || z, true)%bool (sqrt x).
Proof.
  intros (N & Z & _). repeat split; [apply sqrt_pos |]. destruct n, z; cbn; trivial.
  apply Rgt_not_eq, sqrt_lt_R0. lra.
Qed.

Lemma may_positive {x} : x > 0 -> may (false, false, true) x.
Proof. cbn. lra. Qed.

Lemma may_non_negative {x} : x >= 0 -> may (false, true, true) x.
Proof. cbn. lra. Qed.

Lemma may_non_zero {x} : x <> 0 -> may (true, false, true) x.
Proof. easy. Qed.

Lemma may_non_positive {x} : x <= 0 -> may (true, true, false) x.
Proof. easy. Qed.

Lemma may_negative {x} : x < 0 -> may (true, false, false) x.
Proof. cbn. lra. Qed.

(* Succeeds on a term that is made of numerals. *)
Ltac numeral t :=
  lazymatch t with
  | IZR _ => idtac
  | - ?a => numeral a | / ?a => numeral a | ?a ^ _ => numeral a
  | ?a + ?b => numeral a; numeral b | ?a - ?b => numeral a; numeral b
  | ?a * ?b => numeral a; numeral b | ?a / ?b => numeral a; numeral b
  end.

Ltac fraction t :=
  lazymatch t with
  | IZR ?z => constr:(QArith_base.inject_Z z)
  | - ?a => let a := fraction a in constr:(QArith_base.Qopp a)
  | / ?a => let a := fraction a in constr:(QArith_base.Qinv a)
  | ?a + ?b => let a := fraction a in let b := fraction b in constr:(QArith_base.Qplus a b)
  | ?a * ?b => let a := fraction a in let b := fraction b in constr:(QArith_base.Qmult a b)
  end.

(* Writes a power with a numeric exponent as a product or a root. *)
Ltac plain_powers :=
  cbv beta delta [Rminus Rdiv];
  repeat match goal with |- context [power ?a ?b] =>
    let q := fraction b in
    let finish := fun t =>
      let t := eval cbv [powerRZ] in t in
      lazymatch t with
      | context C [Pos.to_nat ?k] => let k := eval compute in (Pos.to_nat k) in context C [k]
      | _ => t
      end in
    lazymatch eval compute in (Qreduction.Qred q) with
    | QArith_base.Qmake ?z 1 => let t := finish (powerRZ a z) in
      replace (power a b) with t by (symmetry; replace b with (IZR z) at 1 by lra; exact (power_whole a z))
    | QArith_base.Qmake ?z 2 => let t := finish (powerRZ (sqrt a) z) in
      replace (power a b) with t
        by (refine (eq_trans (eq_sym (power_half a z eq_refl)) (f_equal (power a) _)); lra)
    end
  end;
  rewrite ?pow_1.

Ltac whole :=
  solve [ assumption | eapply range_integer; eassumption
        | lazymatch goal with
          | |- integer (IZR _) => apply integer_number
          | |- integer (_ + _) => apply integer_sum; whole
          | |- integer (_ - _) => apply integer_sum; whole
          | |- integer (_ * _) => apply integer_product; whole
          | |- integer (- _) => apply integer_opposite; whole
          | |- integer (_ ^ _) => apply integer_pow; whole
          end
        | match goal with H : forall _, _ |- _ => apply H; first [assumption | exact I | eapply range_integer; eassumption] end ].

Ltac bounds :=
  repeat match goal with H : among ?i (range ?m ?n) |- _ =>
    lazymatch goal with _ : m <= i <= n |- _ => fail | _ => assert (m <= i <= n) by (apply (range_bounds _ _ _ H); whole) end
  end.

Ltac member :=
  solve [ assumption | exact I | whole | apply range_member; [whole .. | bounds; lra] | cbn; lra
        | apply range_inhabited; [whole .. | bounds; lra] | discriminate ].

(* A hypothesis, or an instance of one. *)
Ltac known := solve [assumption | match goal with H : forall _ : _, _ |- _ => simple apply H; member end].

Lemma may_weaken {a b c n z p x} : may (a, b, c) x -> (implb a n && implb b z && implb c p)%bool = true -> may (n, z, p) x.
Proof. destruct a, b, c, n, z, p; cbn; easy. Qed.

Lemma may_conclude x :
  (may (false, false, true) x -> x > 0) /\ (may (false, true, true) x -> x >= 0) /\ (may (true, false, true) x -> x <> 0) /\
  (may (true, false, false) x -> x < 0) /\ (may (true, true, false) x -> x <= 0) /\ (may (false, true, false) x -> x = 0).
Proof. cbn. lra. Qed.

(* Proves `may ?s t` with the fewest signs that the parts of t and the hypotheses allow. *)
Ltac signs :=
  lazymatch goal with |- may _ ?t =>
    tryif numeral t then first [apply may_positive; lra | apply may_negative; lra | eapply may_both; [apply may_non_negative | apply may_non_positive]; lra]
    else first [ apply may_positive; known | apply may_negative; known
               | eapply may_both; [first [apply may_non_zero; known | apply may_any] |];
                 first [apply may_non_negative; known | apply may_non_positive; known | signs_of_parts t] ]
  end
with signs_of_parts t :=
  lazymatch t with
  | _ + _ => eapply may_sum; signs
  | _ * _ => eapply may_product; signs
  | - _ => eapply may_opposite; signs
  | / _ => eapply may_inverse; signs
  | _ ^ _ => eapply may_pow; signs
  | Rabs _ => eapply may_abs; signs
  | sqrt _ => eapply may_root; signs
  | exp _ => apply may_positive, exp_pos
  | PI => apply may_positive, PI_RGT_0
  | dot _ ?v ?v => apply may_non_negative, dot_square
  | power _ _ => first [apply may_positive, power_positive; by_signs | apply may_non_negative, power_non_negative; by_signs | apply may_any]
  | sum _ _ => first [ apply may_positive, sum_positive; [member | intros; by_signs]
                     | apply may_non_negative, sum_non_negative; intros; by_signs | apply may_any ]
  | product _ _ => first [apply may_positive, product_positive; intros; by_signs | apply may_any]
  | _ => first [apply may_positive; bounds; lra | apply may_non_negative; bounds; lra | apply may_any]
  end
with by_signs := apply may_conclude; eapply may_weaken; [signs | reflexivity].
