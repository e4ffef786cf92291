Ltac hide_inverses :=
  repeat match goal with |- context [/ ?a] => tryif numeral a then fail else (generalize (/ a); intro) end.

(* Runs `action` on each part of t that is not a sum, product or whole power. *)
Ltac each_atom t action :=
  tryif numeral t then idtac else
  lazymatch t with
  | ?a + ?b => each_atom a action; each_atom b action
  | ?a * ?b => each_atom a action; each_atom b action
  | - ?a => each_atom a action
  | ?a ^ _ => each_atom a action
  | _ => action t
  end.

(* Proves that two terms differ only in order, grouping and how their numbers are written. *)
Ltac same :=
  first [ reflexivity
        | plain_powers;
          lazymatch goal with
          | |- @eq R _ _ =>
            first [reflexivity | ring | repeat first [rewrite Rinv_mult | rewrite <- pow_inv | rewrite Rinv_inv];
                                        align; hide_inverses; solve [field; lra]]
          | |- _ => same_head
          end ]
with align :=
  lazymatch goal with |- ?l = ?r =>
    each_atom r ltac:(fun b =>
      lazymatch l with
      | context [b] => idtac
      | _ => each_atom l ltac:(fun a => lazymatch goal with |- context [b] => try replace b with a by same_head | _ => idtac end)
      end)
  end
with same_head :=
  lazymatch goal with
  | |- sum ?S _ = sum ?U _ => tryif constr_eq S U then idtac else replace U with S by same_head; apply sum_ext; intros; same
  | |- product ?S _ = product ?U _ => tryif constr_eq S U then idtac else replace U with S by same_head; apply product_ext; intros; same
  | |- argmax _ _ = argmax _ _ => apply argmax_ext; intros; same
  | |- argmin _ _ = argmin _ _ => apply argmin_ext; intros; same
  | |- dot _ _ _ = dot _ _ _ => first [solve [f_equal; same] | rewrite dot_comm; solve [f_equal; same]]
  | |- @eq vector _ _ => same_entries
  | |- @eq (R -> R) _ _ => same_entries
  | |- ?f _ _ _ = ?f _ _ _ => solve [f_equal; same]
  | |- ?f _ _ = ?f _ _ => solve [f_equal; same]
  | |- ?f _ = ?f _ => solve [f_equal; same]
  end
with same_entries :=
  apply functional_extensionality; intro; cbv beta delta [add scale zero]; same.

Ltac dots :=
  repeat match goal with |- context [dot ?d _ _] =>
    first [ rewrite (proj1 (dot_linear d)) | rewrite (proj1 (proj2 (dot_linear d)))
          | rewrite (proj1 (proj2 (proj2 (dot_linear d)))) | rewrite (proj2 (proj2 (proj2 (dot_linear d)))) ]
  end;
  repeat match goal with |- context [dot ?d ?u ?v] =>
    tryif constr_eq u v then fail else lazymatch goal with |- context [dot d v u] => rewrite (dot_comm d v u) end
  end.

(* What a sign says of the factors of a term. *)
Ltac factors :=
  repeat match goal with
  | H : ?t > 0 |- _ => lazymatch goal with _ : t <> 0 |- _ => fail | _ => pose proof (Rgt_not_eq _ _ H) end
  | H : ?a * ?b <> 0 |- _ =>
    lazymatch goal with _ : a <> 0, _ : b <> 0 |- _ => fail | _ => destruct (Rmult_neq_0_reg _ _ H) end
  | H : ?t <> 0 |- _ =>
    let a := lazymatch t with - ?a => a | / ?a => a | ?a ^ S _ => a | Rabs ?a => a | sqrt ?a => a end in
    lazymatch goal with _ : a <> 0 |- _ => fail | _ =>
      assert (a <> 0) by (let E := fresh in intro E; apply H; rewrite E, ?Rinv_0, ?Rabs_R0, ?sqrt_0; ring)
    end
  end.

(* Replaces each square root by a variable whose square is known. *)
Ltac roots side continue :=
  first [ match goal with |- context [sqrt ?a] =>
            lazymatch a with context [sqrt _] => fail | _ => idtac end;
            let E := fresh in let s := fresh "root" in
            assert (E : sqrt a * sqrt a = a) by (apply sqrt_sqrt, Rge_le; side);
            assert (sqrt a >= 0) by (apply Rle_ge, sqrt_pos);
            try assert (sqrt a > 0) by by_signs;
            set (s := sqrt a) in *; clearbody s;
            tryif is_var a then subst a else idtac
          end; roots side continue
        | continue tt ].

Ltac polynomial :=
  first [ ring
        | match goal with A : ?a * ?a = _ |- _ => ring [A] end
        | match goal with A : ?a * ?a = _, B : ?b * ?b = _ |- _ => ring [A B] end
        | match goal with A : ?a * ?a = _, B : ?b * ?b = _, C : ?c * ?c = _ |- _ => ring [A B C] end
        | lra | nra ].

(* Proves t <> 0, where t may be the numerator of a term that is known not to be zero. *)
Ltac non_zero depth :=
  first [ assumption | by_signs | lra
        | lazymatch goal with
          | |- _ * _ <> 0 => apply Rmult_integral_contrapositive_currified; non_zero depth
          | |- _ ^ _ <> 0 => apply pow_nonzero; non_zero depth
          | |- / _ <> 0 => apply Rinv_neq_0_compat; non_zero depth
          | |- Rabs _ <> 0 => apply Rabs_no_R0; non_zero depth
          end
        | lazymatch depth with S ?rest =>
            let E := fresh in intro E;
            match goal with H : ?u <> 0 |- _ =>
              lazymatch u with _ + _ => idtac end; apply H; clear H;
              first [ lra | field_simplify_eq; [first [lra | nra] | repeat split; non_zero rest ..] ]
            end
          end
        | nra ].

Ltac divisors := cbv beta delta [Rminus Rdiv]; repeat split; non_zero 2%nat.

Ltac rational := first [ field | field_simplify_eq; [polynomial | ..] ]; divisors.

Ltac plain_hypotheses :=
  try lazymatch goal with |- step ?P => change P end;
  repeat match goal with H : step _ |- _ => clear H end;
  cbv beta delta [Rminus Rdiv] in *.

Ltac split_facts := repeat match goal with H : _ /\ _ |- _ => destruct H end.

(* Decides a comparison from the hypotheses. *)
Ltac compare :=
  first [ known | by_signs | bounds; lra
        | match goal with H : ?r ?a ?b |- ?r ?c ?d =>
            replace c with a by same; replace d with b by same; exact H
          end
        | factors; first [ by_signs | lazymatch goal with |- _ <> 0 => non_zero 2%nat end
                         | match goal with H : ?r ?a 0 |- ?r ?c 0 => replace c with a by rational; exact H end
                         | nra ] ].

Ltac by_cases := repeat match goal with H : _ \/ _ |- _ => destruct H end; lra.

(* Proves a side condition. *)
Ltac side :=
  plain_hypotheses; plain_powers;
  first [ exact I | known |
    lazymatch goal with
    | |- False => first [contradiction | lra]
    | |- _ /\ _ => split; side
    | |- _ \/ _ => first [left; side | right; side | by_cases]
    | |- forall _, _ => intro; side
    | |- integer _ => whole
    | |- among _ _ => member
    | |- _ <> [] => member
    | |- @eq R _ _ => first [same | from_instance | compare]
    | |- _ => first [compare | from_instance | contradiction]
    end ]
with from_instance :=
  match goal with H : forall _ : _, _, M : ?S ?x |- _ => pose proof (H x M); clear H; side
  | H : forall _ : R, _, M : among ?x _ |- _ => pose proof (H x M); clear H; side
  end.

(* Proves that two propositions differ only in how their sides are written. *)
Ltac same_claim :=
  first [ reflexivity
        | lazymatch goal with
          | |- ?a <> ?b <-> _ => apply (related_iff (fun a b => a <> b)); same
          | |- ?r ?a ?b <-> ?r _ _ => first [apply (related_iff r); same | apply equal_iff; f_equal; same]
          end
        | split; intro; lra | clear; tauto ].

(* Proves an identity of rational functions and square roots. *)
Ltac algebra :=
  plain_hypotheses;
  lazymatch goal with
  | |- @eq R _ _ => idtac
  | |- @eq vector _ _ => apply functional_extensionality; intro; cbv beta delta [add scale zero]
  | |- @eq (R -> R) _ _ => apply functional_extensionality; intro; cbv beta delta [add scale zero]
  | |- _ => idtac
  end;
  lazymatch goal with |- _ <-> _ => same_claim | _ =>
  first [ ring
        | dots; first [ ring | factors; field; divisors
                      | factors; roots ltac:(idtac; side) ltac:(fun _ => factors; rational) ]
        | same ]
  end.

(* Proves `t = sum S ?f`, where t is a linear combination of sums over S. *)
Ltac one_sum :=
  lazymatch goal with |- ?t = sum ?S _ =>
    let has_sum := fun part => lazymatch part with context [sum S _] => idtac end in
    lazymatch t with
    | context [sum S _] =>
      multimatch t with
      | sum S _ => reflexivity
      | _ + _ => eapply sum_join_sum; one_sum
      | - _ => eapply sum_join_opposite; one_sum
      | _ * ?b => has_sum b; eapply sum_join_left; one_sum
      | ?a * _ => has_sum a; eapply sum_join_right; one_sum
      | _ => apply (sum_join_constant t); side
      end
    | _ => apply (sum_join_constant t); side
    end
  end.

Ltac linearity :=
  plain_hypotheses;
  lazymatch goal with |- _ = sum _ _ => idtac | _ => symmetry end;
  lazymatch goal with |- _ = sum ?S _ =>
    first [ eapply (@eq_trans _ _ (sum S _)); [one_sum | apply sum_ext; intros; same]
          | symmetry; eapply (@eq_trans _ _ (sum S _)); [one_sum | apply sum_ext; intros; same] ]
  end.

(* Writes out each sum and product over a short range. *)
Ltac write_out :=
  plain_hypotheses;
  repeat match goal with |- context [range ?m ?n] =>
    first [rewrite (range_empty m n) by (whole || lra) | rewrite (range_first m n) by (whole || lra)]
  end;
  cbn [sum product]; same.

Ltac trivially := first [exact I | unfold step; reflexivity].

Ltac logic := clear; unfold step; tauto.

Ltac either_way H := first [exact H | exact (eq_sym H)].

Ltac join_steps := clear; unfold step; first [tauto | congruence].

Ltac hypothesis := plain_hypotheses; match goal with H : forall _ : _, _ |- _ => apply H end.

Ltac settle :=
  plain_hypotheses;
  lazymatch goal with
  | |- _ <-> False => split; [intro; first [lra | contradiction | side] | easy]
  | |- _ <-> _ => first [clear; tauto | split; intro; split_facts; first [lra | side]]
  | |- _ \/ _ => first [clear; tauto | side]
  | |- _ => side
  end.

Ltac arithmetic :=
  plain_hypotheses;
  first [reflexivity | rewrite Rabs_right by lra; lra | rewrite Rabs_left1 by lra; lra | algebra].

(* Proves the goal from a statement that says the same in another order or grouping. *)
Ltac adapt H :=
  first [ exact H |
    let T := type of H in
    let T := eval cbv beta delta [step] in T in
    try lazymatch goal with |- step ?P => change P end; cbv beta;
    lazymatch T with
    | ?P -> ?Q =>
      first [ lazymatch Q with False => fail | _ => idtac end;
              let C := fresh in assert (C : P) by side; adapt (H C)
            | intro; adapt H ]
    | forall _ : _, _ => let x := fresh in intro x; adapt (H x)
    | _ =>
      lazymatch goal with
      | |- _ -> _ => intro; adapt H
      | |- ?G =>
        let E := fresh in
        pose proof (H : T) as E; revert E; plain_hypotheses; intro E;
        first [ refine (equal_by E _ _); same
              | lazymatch goal with
                | |- _ <> _ => refine (related (fun a b => a <> b) E _ _); same
                | |- _ <-> _ => first [clear - E; tauto | refine (iff_trans _ (iff_trans E _)); same_claim]
                | |- ?r _ _ => refine (related r E _ _); same
                end
              | revert E; plain_powers; intro; side ]
      end
    end ].

(* Proves the goal by a lemma: its first conditions by the facts listed, and the rest as side conditions. *)
Ltac by_rule L facts :=
  lazymatch facts with
  | (?H, ?rest) =>
    lazymatch type of L with ?P -> _ => let C := fresh in assert (C : P) by adapt H; by_rule (L C) rest end
  | tt => adapt L
  end.

(* Proves the goal from `context a = context b`. *)
Ltac in_context H :=
  let T := type of H in
  lazymatch eval cbv beta in T with
  | @eq Prop ?P ?Q => adapt (@equal_iff P Q H)
  | ?T => adapt (H : T)
  end.

(* From `a = b`, and the sign of a, notes the sign of b. *)
Ltac keep_sign r H :=
  lazymatch type of H with step (?a = ?b) =>
    let P := eval cbv beta in (r b 0) in
    try assert P by (refine (related r _ (eq_sym H) eq_refl); side)
  end.

Ltac same_range H := unfold step; lazymatch type of H with step (?S = ?U) => replace U with S by exact H end.

(* Proves that two binders are equal, from equations between their bodies. *)
Ltac pointwise F G :=
  unfold step in F, G |- *;
  let each := fun _ => intros; cbv beta; first [reflexivity | eapply F; eassumption | eapply G; eassumption] in
  lazymatch goal with
  | |- sum _ _ = _ => apply sum_ext; each tt
  | |- product _ _ = _ => apply product_ext; each tt
  | |- argmax _ _ = _ => apply argmax_ext; each tt
  | |- argmin _ _ = _ => apply argmin_ext; each tt
  | |- proportional _ _ _ <-> _ => apply proportional_ext; each tt
  | |- differ_by_constant _ _ _ <-> _ => apply differ_ext; each tt
  | |- _ <-> _ => clear - F; firstorder
  end.
