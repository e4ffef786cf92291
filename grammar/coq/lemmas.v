Lemma whole_part z : Int_part (IZR z) = z.
Proof. unfold Int_part. rewrite <- (up_tech (IZR z) z); rewrite ?plus_IZR; lia || lra. Qed.

Lemma integer_number z : integer (IZR z).
Proof. now exists z. Qed.

Lemma integer_sum a b : integer a -> integer b -> integer (a + b).
Proof. intros [x ->] [y ->]. exists (x + y)%Z. now rewrite plus_IZR. Qed.

Lemma integer_product a b : integer a -> integer b -> integer (a * b).
Proof. intros [x ->] [y ->]. exists (x * y)%Z. now rewrite mult_IZR. Qed.

Lemma integer_opposite a : integer a -> integer (- a).
Proof. intros [x ->]. exists (- x)%Z. now rewrite opp_IZR. Qed.

Lemma integer_pow a k : integer a -> integer (a ^ k).
Proof. intros [x ->]. rewrite pow_IZR. apply integer_number. Qed.

Lemma range_bounds i m n : among i (range m n) -> integer m -> integer n -> m <= i <= n.
Proof.
  intros H [a ->] [b ->]. apply in_map_iff in H as (k & <- & H). apply in_seq in H.
  rewrite !whole_part in *. split; apply IZR_le; lia.
Qed.

Lemma range_integer i m n : among i (range m n) -> integer i.
Proof. intros H. apply in_map_iff in H as (k & <- & _). apply integer_number. Qed.

Lemma range_member i m n : integer i -> integer m -> integer n -> m <= i <= n -> among i (range m n).
Proof.
  intros [z ->] [a ->] [b ->] [L%le_IZR U%le_IZR]. apply in_map_iff. rewrite !whole_part.
  exists (Z.to_nat (z - a)). split; [f_equal | apply in_seq]; lia.
Qed.

Lemma range_empty m n : integer m -> integer n -> n < m -> range m n = [].
Proof.
  intros [a ->] [b ->] H%lt_IZR. unfold range. rewrite !whole_part.
  now replace (Z.to_nat (b - a + 1)) with O by lia.
Qed.

Lemma range_first m n : integer m -> integer n -> m <= n -> range m n = m :: range (m + 1) n.
Proof.
  intros [a ->] [b ->] H%le_IZR. unfold range. rewrite <- plus_IZR, !whole_part.
  replace (Z.to_nat (b - a + 1)) with (S (Z.to_nat (b - (a + 1) + 1))) by lia.
  cbn [seq map]. rewrite <- seq_shift, map_map. f_equal; [| apply map_ext; intro]; f_equal; lia.
Qed.

Lemma range_induction (P : R -> Prop) n : integer n ->
  P (n + 1) -> (forall m, integer m -> m <= n -> P (m + 1) -> P m) -> forall m, integer m -> m <= n + 1 -> P m.
Proof.
  intros [b ->] Last Step m [a ->]. rewrite <- plus_IZR in *. intros H%le_IZR.
  replace a with (b + 1 - Z.of_nat (Z.to_nat (b + 1 - a)))%Z by lia.
  induction (Z.to_nat (b + 1 - a)) as [| k IH]; [now rewrite Z.sub_0_r |].
  apply Step; [apply integer_number | apply IZR_le; lia |]. rewrite <- plus_IZR.
  now replace (b + 1 - Z.of_nat (S k) + 1)%Z with (b + 1 - Z.of_nat k)%Z by lia.
Qed.

Lemma range_split m k n : integer m -> integer k -> integer n -> m - 1 <= k -> k <= n ->
  range m n = range m k ++ range (k + 1) n.
Proof.
  intros M K N L U. apply (range_induction (fun m => range m n = range m k ++ _) k); trivial; try lra.
  - rewrite (range_empty (k + 1) k); auto using integer_sum, integer_number; lra.
  - intros i I H E. rewrite (range_first i n), (range_first i k), E; trivial; lra.
Qed.

Lemma range_last m n : integer m -> integer n -> m <= n -> range m n = range m (n - 1) ++ [n].
Proof.
  intros M N H. assert (integer (n - 1)) by (apply integer_sum; auto using integer_opposite, integer_number).
  rewrite (range_split m (n - 1) n); trivial; try lra. replace (n - 1 + 1) with n by ring.
  rewrite (range_first n n), (range_empty (n + 1)); auto using integer_sum, integer_number; lra.
Qed.

Lemma range_inhabited m n : integer m -> integer n -> m <= n -> range m n <> [].
Proof. intros. now rewrite range_first. Qed.

Lemma sum_ext S f g : (forall i, among i S -> f i = g i) -> sum S f = sum S g.
Proof. unfold among. induction S; cbn; intros H; f_equal; auto. Qed.

Lemma product_ext S f g : (forall i, among i S -> f i = g i) -> product S f = product S g.
Proof. unfold among. induction S; cbn; intros H; f_equal; auto. Qed.

Lemma sum_append S U f : sum (S ++ U) f = sum S f + sum U f.
Proof. induction S; cbn; lra. Qed.

Lemma product_append S U f : product (S ++ U) f = product S f * product U f.
Proof. induction S; cbn; rewrite ?IHS; ring. Qed.

Lemma sum_swap S U (f : R -> R -> R) :
  sum S (fun i => sum U (fun j => f i j)) = sum U (fun j => sum S (fun i => f i j)).
Proof. induction S; cbn; rewrite ?IHS; clear; induction U; cbn; lra. Qed.

Lemma sum_non_negative S f : (forall i, among i S -> f i >= 0) -> sum S f >= 0.
Proof. unfold among. induction S; cbn; intros H; [lra |]. assert (f a >= 0 /\ sum S f >= 0) by auto. lra. Qed.

Lemma sum_positive S f : S <> [] -> (forall i, among i S -> f i > 0) -> sum S f > 0.
Proof.
  destruct S as [| a S]; [easy |]. unfold among. cbn. intros _ H.
  assert (f a > 0 /\ sum S f >= 0) by auto 6 using sum_non_negative, Rgt_ge. lra.
Qed.

Lemma product_positive S f : (forall i, among i S -> f i > 0) -> product S f > 0.
Proof. unfold among. induction S; cbn; intros H; [lra |]. apply Rmult_gt_0_compat; auto. Qed.

Lemma product_non_zero S f : product S f <> 0 <-> forall i, among i S -> f i <> 0.
Proof.
  unfold among. induction S; cbn; [split; easy || lra |]. split.
  - intros [A B]%Rmult_neq_0_reg i [<- | I]; [| apply IHS]; trivial.
  - intros H. apply Rmult_integral_contrapositive_currified; [| apply IHS]; auto.
Qed.

Lemma dot_comm d u v : dot d u v = dot d v u.
Proof. apply sum_ext. intros. ring. Qed.

Lemma dot_linear d :
  (forall u v w, dot d (add u v) w = dot d u w + dot d v w) /\ (forall u v w, dot d w (add u v) = dot d w u + dot d w v) /\
  (forall c u v, dot d (scale c u) v = c * dot d u v) /\ (forall c u v, dot d u (scale c v) = c * dot d u v).
Proof. unfold dot, add, scale. repeat split; intros; induction (range 1 d); cbn; rewrite ?IHl; ring. Qed.

Lemma dot_square d v : dot d v v >= 0.
Proof. apply sum_non_negative. intros. nra. Qed.

Lemma same_set {A} (S U : A -> Prop) : (forall x, S x <-> U x) -> S = U.
Proof. intros H. apply Extensionality_Ensembles. split; intro; apply H. Qed.

Lemma same_order {A} (S : A -> Prop) f g :
  (forall x y, S x -> S y -> f x <= f y <-> g x <= g y) -> argmax S f = argmax S g.
Proof. intros H. apply same_set. intro. split; intros [I M]; split; trivial; intros; apply H; auto. Qed.

Lemma argmax_ext {A} (S : A -> Prop) f g : (forall x, S x -> f x = g x) -> argmax S f = argmax S g.
Proof. intros H. apply same_order. intros. now rewrite !H. Qed.

Lemma flip_sign {A} (S : A -> Prop) f : argmin S f = argmax S (fun x => - f x).
Proof. apply same_set. intro. split; intros [I M]; split; trivial; intros y Y%M; lra. Qed.

Lemma argmin_ext {A} (S : A -> Prop) f g : (forall x, S x -> f x = g x) -> argmin S f = argmin S g.
Proof. intros H. rewrite !flip_sign. apply argmax_ext. intros. now rewrite H. Qed.

Lemma power_as_exp a b : a > 0 -> power a b = exp (b * ln a).
Proof. unfold power. now destruct Rlt_dec. Qed.

Lemma power_whole a z : power a (IZR z) = powerRZ a z.
Proof.
  unfold power. rewrite whole_part. destruct Rlt_dec; [now rewrite powerRZ_Rpower | now destruct Req_EM_T].
Qed.

Lemma power_fraction a b : a <= 0 -> ~ integer b -> power a b = 0.
Proof. unfold power. intros A B. destruct Rlt_dec; [lra |]. destruct Req_EM_T; [destruct B; eexists |]; eauto. Qed.

Lemma power_half a z : Z.odd z = true -> power a (IZR z / 2) = powerRZ (sqrt a) z.
Proof.
  intros [k Odd]%Z.odd_spec. destruct (Rlt_dec 0 a).
  - rewrite power_as_exp, powerRZ_Rpower, <- Rpower_sqrt, Rpower_mult by auto using sqrt_lt_R0.
    unfold Rpower. f_equal. lra.
  - rewrite power_fraction, sqrt_neg_0; try lra.
    + destruct z; [lia | |]; cbn; rewrite pow_i, ?Rinv_0 by lia; trivial.
    + intros [y Y]. enough (z = 2 * y)%Z by lia. apply eq_IZR. rewrite mult_IZR. lra.
Qed.

Lemma power_zero_base b : b <> 0 -> power 0 b = 0.
Proof.
  unfold power. intros B. destruct Rlt_dec; [lra |]. destruct Req_EM_T; trivial.
  destruct (Int_part b); [lra | |]; cbn; rewrite pow_i, ?Rinv_0 by lia; trivial.
Qed.

Lemma power_positive a b : a > 0 -> power a b > 0.
Proof. intros. rewrite power_as_exp by trivial. apply exp_pos. Qed.

Lemma power_non_negative a b : a >= 0 -> power a b >= 0.
Proof.
  intros [A | ->]; [now apply Rgt_ge, power_positive |].
  destruct (Req_dec b 0) as [-> | B]; [rewrite power_whole; cbn | rewrite power_zero_base]; lra.
Qed.

Lemma power_product a b c : a >= 0 -> b >= 0 -> power (a * b) c = power a c * power b c.
Proof.
  destruct (Req_dec c 0) as [-> | C]; [rewrite !power_whole; cbn; lra |].
  intros [A | ->] [B | ->]; rewrite ?Rmult_0_l, ?Rmult_0_r, ?power_zero_base by trivial; try ring.
  now rewrite !power_as_exp, ln_mult, Rmult_plus_distr_l, exp_plus by nra.
Qed.

Lemma abs_power a b : a >= 0 \/ integer b -> Rabs (power a b) = power (Rabs a) b.
Proof.
  intros [A | [z ->]]; [now rewrite !Rabs_right by auto using power_non_negative |].
  rewrite !power_whole. destruct z; cbn; now rewrite ?Rabs_R1, ?Rabs_inv, ?RPow_abs.
Qed.

Lemma power_domain a b : power a b <> 0 -> (a <> 0 \/ b = 0) /\ (a >= 0 \/ integer b).
Proof.
  intros H. split.
  - destruct (Req_dec a 0) as [-> |], (Req_dec b 0); auto. now rewrite power_zero_base in H.
  - unfold power in H. destruct Rlt_dec; [left; lra |]. destruct Req_EM_T; [right; eexists; eauto | easy].
Qed.

Lemma ln_order a b : a > 0 -> b > 0 -> (a < b <-> ln a < ln b) /\ (a <= b <-> ln a <= ln b).
Proof.
  intros A B. pose proof (ln_increasing a b A). pose proof (ln_increasing b a B).
  destruct (Rtotal_order a b) as [| [-> |]]; lra.
Qed.

Lemma exp_order a b : (a < b <-> exp a < exp b) /\ (a <= b <-> exp a <= exp b).
Proof. pose proof (ln_order _ _ (exp_pos a) (exp_pos b)) as H. rewrite !ln_exp in H. tauto. Qed.

Lemma equal_by {A} {a b a' b' : A} : a = b -> a' = a -> b = b' -> a' = b'.
Proof. congruence. Qed.

Lemma at_equal {A B} {f g : A -> B} {x y : A} : f = g -> x = y -> f x = g y.
Proof. congruence. Qed.

Lemma sum_linear S :
  (forall f g, sum S f + sum S g = sum S (fun i => f i + g i)) /\ (forall f, - sum S f = sum S (fun i => - f i)) /\
  (forall c f, c * sum S f = sum S (fun i => c * f i)) /\ (forall c f, sum S f * c = sum S (fun i => f i * c)).
Proof. repeat split; intros; induction S; cbn; rewrite <- ?IHS; ring. Qed.

Lemma sum_join_sum {S a b f g} : a = sum S f -> b = sum S g -> a + b = sum S (fun i => f i + g i).
Proof. intros -> ->. apply sum_linear. Qed.

Lemma sum_join_opposite {S a f} : a = sum S f -> - a = sum S (fun i => - f i).
Proof. intros ->. apply sum_linear. Qed.

Lemma sum_join_left {S c a f} : a = sum S f -> c * a = sum S (fun i => c * f i).
Proof. intros ->. apply sum_linear. Qed.

Lemma sum_join_right {S c a f} : a = sum S f -> a * c = sum S (fun i => f i * c).
Proof. intros ->. apply sum_linear. Qed.

Lemma related (r : R -> R -> Prop) {a b a' b'} : r a b -> a' = a -> b' = b -> r a' b'.
Proof. congruence. Qed.

Lemma related_iff (r : R -> R -> Prop) {a b a' b'} : a = a' -> b = b' -> r a b <-> r a' b'.
Proof. now intros -> ->. Qed.

Lemma equal_iff {P Q : Prop} : P = Q -> P <-> Q.
Proof. now intros ->. Qed.

Lemma proportional_ext {A} (S : A -> Prop) f g f' g' :
  (forall x, S x -> f x = f' x) -> (forall x, S x -> g x = g' x) -> proportional S f g <-> proportional S f' g'.
Proof. intros F G. split; intros (c & C & H); exists c; split; trivial; intros x X; generalize (H x X); now rewrite F, G. Qed.

Lemma differ_ext {A} (S : A -> Prop) f g f' g' : (forall x, S x -> f x = f' x) -> (forall x, S x -> g x = g' x) ->
  differ_by_constant S f g <-> differ_by_constant S f' g'.
Proof. intros F G. split; intros (c & H); exists c; intros x X; generalize (H x X); now rewrite F, G. Qed.

Lemma sum_from_differences (F : R -> R) f m n : integer m -> integer n -> n >= m - 1 ->
  (forall i, f i = F i - F (i - 1)) -> sum (range m n) f = F n - F (m - 1).
Proof.
  intros M N H D. apply (range_induction (fun m => sum (range m n) f = F n - F (m - 1)) n); trivial; try lra.
  - rewrite range_empty; auto using integer_sum, integer_number; try lra. replace (n + 1 - 1) with n by ring. cbn. lra.
  - intros i I L E. rewrite range_first by trivial. cbn [sum]. rewrite E, D. replace (i + 1 - 1) with i by ring. lra.
Qed.

Lemma sum_join_constant c {n} : integer n -> n >= 1 -> c = sum (range 1 n) (fun _ => c * / n).
Proof.
  intros N H. rewrite (sum_from_differences (fun i => i * c / n)); auto using integer_number; intros; try field; lra.
Qed.

Lemma ln_abs_product a b : a <> 0 -> b <> 0 -> ln (Rabs (a * b)) = ln (Rabs a) + ln (Rabs b).
Proof. intros. rewrite Rabs_mult. apply ln_mult; now apply Rabs_pos_lt. Qed.

Lemma ln_abs_indexed S f : product S f <> 0 -> ln (Rabs (product S f)) = sum S (fun i => ln (Rabs (f i))).
Proof.
  induction S; cbn; [now rewrite Rabs_R1, ln_1 |]. intros [A B]%Rmult_neq_0_reg. now rewrite ln_abs_product, IHS.
Qed.

Lemma ln_abs_power a b : power a b <> 0 -> ln (Rabs (power a b)) = b * ln (Rabs a).
Proof.
  intros [[A | ->] B]%power_domain.
  - now rewrite abs_power, power_as_exp, ln_exp by (trivial; now apply Rabs_pos_lt).
  - rewrite power_whole. cbn. rewrite Rabs_R1, ln_1. ring.
Qed.

Lemma product_exp S f : product S (fun i => exp (f i)) = exp (sum S f).
Proof. induction S; cbn; now rewrite ?exp_0, ?exp_plus, ?IHS. Qed.

Lemma power_two a : power a 2 = a * a.
Proof. rewrite power_whole. change (a * (a * 1) = a * a). ring. Qed.

(* Marks an equation of the proof, so that automation passes over it. *)
Definition step (P : Prop) : Prop := P.
