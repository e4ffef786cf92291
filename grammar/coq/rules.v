(* A lemma for each rule that an export can use. It has the rule's name and variables. The rule's conditions come
   first, in their order, then those that make the left side defined. An export holds only the lemmas it uses. *)

Lemma rule_substitute a b : a = b :> R -> a = b.
Proof. trivial. Qed.

Lemma rule_solve a b c : c <> 0 -> c * (a - b) = 0 -> a = b.
Proof. intros C [|]%Rmult_integral; lra. Qed.

Lemma rule_symmetry a b : a = b :> R <-> b = a.
Proof. split; congruence. Qed.

Lemma rule_zero_factor a c : a = 0 -> c * a = 0.
Proof. nra. Qed.

Lemma rule_zero_product a b : a * b = 0 -> a = 0 \/ b = 0.
Proof. apply Rmult_integral. Qed.

Lemma rule_abs_positive a : a >= 0 -> Rabs a = a.
Proof. apply Rabs_right. Qed.

Lemma rule_abs_negative a : a <= 0 -> Rabs a = - a.
Proof. apply Rabs_left1. Qed.

Lemma rule_abs_product a b : Rabs (a * b) = Rabs a * Rabs b.
Proof. apply Rabs_mult. Qed.

Lemma rule_abs_power a b : a >= 0 \/ integer b -> Rabs (power a b) = power (Rabs a) b.
Proof. apply abs_power. Qed.

Lemma rule_abs_indexed_product S f : Rabs (product S f) = product S (fun i => Rabs (f i)).
Proof. induction S; cbn; now rewrite ?Rabs_R1, ?Rabs_mult, ?IHS. Qed.

Lemma rule_abs_square a n : n >= 2 -> integer n -> power (Rabs a) n = a ^ 2 * power (Rabs a) (n - 2).
Proof.
  intros N [z ->]. rewrite <- minus_IZR, !power_whole, <- pow2_abs. apply Rge_le, le_IZR in N. replace z with
  (Z.of_nat (2 + Z.to_nat (z - 2))) at 1 by lia. rewrite <- pow_powerRZ, pow_add, (pow_powerRZ _ (Z.to_nat _)),
  Z2Nat.id by lia. trivial.
Qed.

Lemma rule_abs_reciprocal a n : n <= -1 -> a <> 0 -> power (Rabs a) n = power (Rabs a) (n + 2) / a ^ 2.
Proof.
  intros _ A%Rabs_pos_lt. rewrite <- pow2_abs, !power_as_exp, Rmult_plus_distr_r, exp_plus, <- (power_as_exp _ 2),
  power_two by trivial. field. lra.
Qed.

Lemma rule_abs_above_zero a : a <> 0 -> Rabs a > 0.
Proof. apply Rabs_pos_lt. Qed.

Lemma rule_abs_non_negative a : Rabs a >= 0.
Proof. apply Rle_ge, Rabs_pos. Qed.

Lemma rule_abs_at_least a : Rabs a >= a.
Proof. split_Rabs; lra. Qed.

Lemma rule_abs_at_least_negative a : Rabs a >= - a.
Proof. split_Rabs; lra. Qed.

Lemma rule_sign_positive a : a > 0 -> sign a = 1.
Proof. unfold sign. repeat destruct Rlt_dec; lra. Qed.

Lemma rule_sign_negative a : a < 0 -> sign a = -1.
Proof. unfold sign. repeat destruct Rlt_dec; lra. Qed.

Lemma rule_sign_zero a : a = 0 -> sign a = 0.
Proof. unfold sign. repeat destruct Rlt_dec; lra. Qed.

Lemma rule_sign_product a b : sign (a * b) = sign a * sign b.
Proof. unfold sign. repeat destruct Rlt_dec; nra. Qed.

Lemma rule_sign_quotient a : a <> 0 -> sign a = a / Rabs a.
Proof. intros. unfold sign. repeat destruct Rlt_dec; split_Rabs; try lra; now field. Qed.

Lemma rule_sign_times_abs a : sign a * Rabs a = a.
Proof. unfold sign. repeat destruct Rlt_dec; split_Rabs; lra. Qed.

Lemma rule_max_first a b : a >= b -> Rmax a b = a.
Proof. intros. apply Rmax_left. lra. Qed.

Lemma rule_max_second a b : a <= b -> Rmax a b = b.
Proof. apply Rmax_right. Qed.

Lemma rule_max_abs a b : Rmax a b = (a + b + Rabs (a - b)) / 2.
Proof. unfold Rmax. destruct Rle_dec; split_Rabs; lra. Qed.

Lemma rule_min_max a b : Rmin a b = a + b - Rmax a b.
Proof. unfold Rmin, Rmax. destruct Rle_dec; lra. Qed.

Lemma rule_integer_sum a b : integer a -> integer b -> integer (a + b).
Proof. apply integer_sum. Qed.

Lemma rule_integer_product a b : integer a -> integer b -> integer (a * b).
Proof. apply integer_product. Qed.

Lemma rule_integer_above n : integer n -> n > 0 -> n >= 1.
Proof. intros [z ->] H%lt_IZR. apply IZR_ge. lia. Qed.

Lemma rule_integer_below n : integer n -> n < 0 -> n <= -1.
Proof. intros [z ->] H%lt_IZR. apply IZR_le. lia. Qed.

Lemma rule_log_one : ln 1 = 0.
Proof. apply ln_1. Qed.

Lemma rule_log_exp a : ln (exp a) = a.
Proof. apply ln_exp. Qed.

Lemma rule_log_product a b : a * b > 0 -> ln (a * b) = ln (Rabs a) + ln (Rabs b).
Proof. intros. rewrite <- ln_abs_product, Rabs_right; nra. Qed.

Lemma rule_log_power a b : b <> 0 \/ a <> 0 -> power a b > 0 -> ln (power a b) = b * ln (Rabs a).
Proof. intros. rewrite <- ln_abs_power, Rabs_right; lra. Qed.

Lemma rule_log_indexed_product S f : product S f > 0 -> ln (product S f) = sum S (fun i => ln (Rabs (f i))).
Proof. intros. rewrite <- ln_abs_indexed, Rabs_right; lra. Qed.

Lemma rule_log_abs_product a b : a * b <> 0 -> ln (Rabs (a * b)) = ln (Rabs a) + ln (Rabs b).
Proof. intros []%Rmult_neq_0_reg. now apply ln_abs_product. Qed.

Lemma rule_log_abs_power a b : b <> 0 \/ a <> 0 -> power a b <> 0 -> ln (Rabs (power a b)) = b * ln (Rabs a).
Proof. intros _. apply ln_abs_power. Qed.

Lemma rule_log_abs_exp a : ln (Rabs (exp a)) = a.
Proof. rewrite Rabs_right by apply Rgt_ge, exp_pos. apply ln_exp. Qed.

Lemma rule_log_abs_indexed_product S f : product S f <> 0 -> ln (Rabs (product S f)) = sum S (fun i => ln (Rabs (f
  i))).
Proof. apply ln_abs_indexed. Qed.

Lemma rule_log_abs a : a > 0 -> ln a = ln (Rabs a).
Proof. intros. rewrite Rabs_right; lra. Qed.

Lemma rule_exp_zero : exp 0 = 1.
Proof. apply exp_0. Qed.

Lemma rule_exp_log a b c : a > 0 -> exp (c * ln a + b) = power a c * exp b.
Proof. intros. now rewrite exp_plus, power_as_exp. Qed.

Lemma rule_exp_sum a b : exp (a + b) = exp a * exp b.
Proof. apply exp_plus. Qed.

Lemma rule_exp_product a b : exp a * exp b = exp (a + b).
Proof. now rewrite exp_plus. Qed.

Lemma rule_sigmoid a : sigmoid a = 1 / (1 + exp (- a)).
Proof. trivial. Qed.

Lemma rule_sinh a : sinh a = (exp a - exp (- a)) / 2.
Proof. trivial. Qed.

Lemma rule_cosh a : cosh a = (exp a + exp (- a)) / 2.
Proof. trivial. Qed.

Lemma rule_tanh a : tanh a = (exp (2 * a) - 1) / (exp (2 * a) + 1).
Proof.
  unfold tanh, sinh, cosh. replace (2 * a) with (a + a) by ring. rewrite exp_plus, exp_Ropp. pose proof (exp_pos a).
  field. nra.
Qed.

Lemma rule_exp_positive a : exp a > 0.
Proof. apply exp_pos. Qed.

Lemma rule_log_positive a : a > 1 -> ln a > 0.
Proof. intros. rewrite <- ln_1. apply ln_increasing; lra. Qed.

Lemma rule_log_negative a : a < 1 -> a > 0 -> ln a < 0.
Proof. intros. rewrite <- ln_1. now apply ln_increasing. Qed.

Lemma rule_log_non_negative a : a >= 1 -> ln a >= 0.
Proof. intros. rewrite <- ln_1. apply Rle_ge, (ln_order 1 a); lra. Qed.

Lemma rule_log_non_positive a : a <= 1 -> a > 0 -> ln a <= 0.
Proof. intros. rewrite <- ln_1. apply (ln_order a 1); lra. Qed.

Lemma rule_log_tangent a : a > 0 -> ln a <= a - 1.
Proof. intros. generalize (exp_ineq1_le (ln a)). rewrite exp_ln; lra. Qed.

Lemma rule_log_lower a : a > 0 -> ln a >= 1 - 1 / a.
Proof. intros. generalize (exp_ineq1_le (- ln a)). rewrite exp_Ropp, exp_ln; lra. Qed.

Lemma rule_exp_tangent a : exp a >= 1 + a.
Proof. apply Rle_ge, exp_ineq1_le. Qed.

Lemma rule_power_of_exp a b : power (exp a) b = exp (a * b).
Proof. now rewrite power_as_exp, ln_exp, Rmult_comm by apply exp_pos. Qed.

Lemma rule_power_as_exp a b : a > 0 -> power a b = exp (b * ln a).
Proof. apply power_as_exp. Qed.

Lemma rule_power_of_zero b : b > 0 -> power 0 b = 0.
Proof. intros. apply power_zero_base. lra. Qed.

Lemma rule_power_of_power a b c : power a b >= 0 -> c > 0 \/ a <> 0 -> b > 0 \/ a <> 0 -> a >= 0 \/ integer b ->
  power (power a b) c = power (Rabs a) (b * c).
Proof.
  intros P C B D. rewrite <- (Rabs_right (power a b)), abs_power by trivial. destruct (Req_dec a 0) as [-> |
  A%Rabs_pos_lt]; [rewrite Rabs_R0, !power_zero_base; nra |]. rewrite !(power_as_exp (Rabs a)), power_as_exp, ln_exp
  by (trivial; apply exp_pos). f_equal. ring.
Qed.

Lemma rule_power_of_product a b c : a * b >= 0 -> power (a * b) c = power (Rabs a) c * power (Rabs b) c.
Proof. intros H. rewrite <- (Rabs_right _ H), Rabs_mult. apply power_product; apply Rle_ge, Rabs_pos. Qed.

Lemma rule_power_of_positive_factor a b c : a > 0 -> b >= 0 \/ integer c -> power (a * b) c = power a c * power b c.
Proof. intros A [B | [z ->]]; [apply power_product; lra | rewrite !power_whole; apply powerRZ_mult]. Qed.

Lemma rule_whole_power_of_product a b n : integer n -> power (a * b) n = power a n * power b n.
Proof. intros [z ->]. rewrite !power_whole. apply powerRZ_mult. Qed.

Lemma rule_power_positive a b : a > 0 -> power a b > 0.
Proof. apply power_positive. Qed.

Lemma rule_power_non_negative a b : a >= 0 -> power a b >= 0.
Proof. apply power_non_negative. Qed.

Lemma rule_sum_count m n : n >= m - 1 -> integer m -> integer n -> sum (range m n) (fun _ => 1) = n - m + 1.
Proof. intros. rewrite (sum_from_differences (fun i => i)); trivial; intros; ring. Qed.

Lemma rule_sum_integers m n : n >= m - 1 -> integer m -> integer n -> sum (range m n) (fun i => i) = (n * (n + 1) -
  m * (m - 1)) / 2.
Proof. intros. rewrite (sum_from_differences (fun i => i * (i + 1) / 2)); trivial; intros; field. Qed.

Lemma rule_sum_squares m n : n >= m - 1 -> integer m -> integer n -> sum (range m n) (fun i => i ^ 2) = (n * (n + 1)
  * (2 * n + 1) - m * (m - 1) * (2 * m - 1)) / 6.
Proof. intros. rewrite (sum_from_differences (fun i => i * (i + 1) * (2 * i + 1) / 6)); trivial; intros; field. Qed.

Lemma rule_sum_cubes m n : n >= m - 1 -> integer m -> integer n -> sum (range m n) (fun i => i ^ 3) = (n ^ 2 * (n +
  1) ^ 2 - m ^ 2 * (m - 1) ^ 2) / 4.
Proof. intros. rewrite (sum_from_differences (fun i => i ^ 2 * (i + 1) ^ 2 / 4)); trivial; intros; field. Qed.

Lemma rule_sum_shift m n c f : integer c -> integer m -> integer n -> sum (range m n) f = sum (range (m + c) (n +
  c)) (fun i => f (i - c)).
Proof.
  intros [z ->] [a ->] [b ->]. unfold range. rewrite <- !plus_IZR, !whole_part. replace (b + z - (a + z))%Z with (b
  - a)%Z by lia. induction (seq _ _); cbn; trivial. rewrite IHl, !plus_IZR. do 2 f_equal. ring.
Qed.

Lemma rule_sum_first m n f : m <= n -> integer m -> integer n -> sum (range m n) f = f m + sum (range (m + 1) n) f.
Proof. intros. now rewrite range_first. Qed.

Lemma rule_sum_last m n f : m <= n -> integer m -> integer n -> sum (range m n) f = f n + sum (range m (n - 1)) f.
Proof. intros. rewrite range_last, sum_append by trivial. cbn [sum]. ring. Qed.

Lemma rule_sum_split m n k f : integer k -> m - 1 <= k -> k <= n -> integer m -> integer n -> sum (range m n) f =
  sum (range m k) f + sum (range (k + 1) n) f.
Proof. intros. now rewrite (range_split m k n), sum_append. Qed.

Lemma rule_product_first m n f : m <= n -> integer m -> integer n -> product (range m n) f = f m * product (range (m
  + 1) n) f.
Proof. intros. now rewrite range_first. Qed.

Lemma rule_product_last m n f : m <= n -> integer m -> integer n -> product (range m n) f = f n * product (range m
  (n - 1)) f.
Proof. intros. rewrite range_last, product_append by trivial. cbn [product]. ring. Qed.

Lemma rule_product_split m n k f : integer k -> m - 1 <= k -> k <= n -> integer m -> integer n -> product (range m
  n) f = product (range m k) f * product (range (k + 1) n) f.
Proof. intros. now rewrite (range_split m k n), product_append. Qed.

Lemma rule_product_constant m n c : n >= m -> integer m -> integer n -> product (range m n) (fun _ => c) = power c
  (n - m + 1).
Proof.
  intros H [a ->] [b ->]. apply Rge_le, le_IZR in H. unfold range. rewrite !whole_part, <- minus_IZR, <- plus_IZR,
  power_whole. rewrite <- (Z2Nat.id (b - a + 1)) at 2 by lia. rewrite <- pow_powerRZ. generalize O. induction
  (Z.to_nat _); intro; cbn; now rewrite ?IHn.
Qed.

Lemma rule_product_of_products S f g : product S (fun i => f i * g i) = product S f * product S g.
Proof. induction S; cbn; rewrite ?IHS; ring. Qed.

Lemma rule_product_of_exp S f : product S (fun i => exp (f i)) = exp (sum S f).
Proof. apply product_exp. Qed.

Lemma rule_product_as_exp S f : (forall i, among i S -> f i > 0) -> product S f = exp (sum S (fun i => ln (f i))).
Proof. intros H. rewrite <- product_exp. apply product_ext. intros i I%H. now rewrite exp_ln. Qed.

Lemma rule_sum_positive S f : (forall i, among i S -> f i > 0) -> S <> [] -> sum S f > 0.
Proof. auto using sum_positive. Qed.

Lemma rule_sum_non_negative S f : (forall i, among i S -> f i >= 0) -> sum S f >= 0.
Proof. apply sum_non_negative. Qed.

Lemma rule_sum_non_positive S f : (forall i, among i S -> f i <= 0) -> sum S f <= 0.
Proof. unfold among. induction S; cbn; intros H; [lra |]. assert (f a <= 0 /\ sum S f <= 0) by auto. lra. Qed.

Lemma rule_product_positive S f : (forall i, among i S -> f i > 0) -> product S f > 0.
Proof. apply product_positive. Qed.

Lemma rule_product_non_zero S f : (forall i, among i S -> f i <> 0) -> product S f <> 0.
Proof. apply product_non_zero. Qed.

Lemma rule_less a b : a < b <-> b > a.
Proof. lra. Qed.

Lemma rule_at_most a b : a <= b <-> b >= a.
Proof. lra. Qed.

Lemma rule_below_zero a : a < 0 <-> - a > 0.
Proof. lra. Qed.

Lemma rule_at_most_zero a : a <= 0 <-> - a >= 0.
Proof. lra. Qed.

Lemma rule_exp_equal a : a = 0 <-> exp a - 1 = 0.
Proof. generalize (exp_order a 0) (exp_order 0 a). rewrite exp_0. lra. Qed.

Lemma rule_exp_above a : a > 0 <-> exp a - 1 > 0.
Proof. generalize (exp_order 0 a). rewrite exp_0. lra. Qed.

Lemma rule_exp_at_least a : a >= 0 <-> exp a - 1 >= 0.
Proof. generalize (exp_order 0 a). rewrite exp_0. lra. Qed.

Lemma rule_log_equal a b : a > 0 -> b > 0 -> a - b = 0 <-> ln a - ln b = 0.
Proof. intros A B. generalize (ln_order a b A B) (ln_order b a B A). lra. Qed.

Lemma rule_log_above a b : a > 0 -> b > 0 -> a - b > 0 <-> ln a - ln b > 0.
Proof. intros A B. generalize (ln_order b a B A). lra. Qed.

Lemma rule_log_at_least a b : a > 0 -> b > 0 -> a - b >= 0 <-> ln a - ln b >= 0.
Proof. intros A B. generalize (ln_order b a B A). lra. Qed.

Lemma rule_at_least_by a b : b >= 0 -> a - b >= 0 -> a >= 0.
Proof. lra. Qed.

Lemma rule_pi_positive : PI > 0.
Proof. apply PI_RGT_0. Qed.

Lemma rule_norm_two n x : norm 2 n x = sqrt (dot n x x).
Proof.
  unfold norm. rewrite (power_half _ 1 eq_refl), powerRZ_1 by trivial. f_equal. apply sum_ext. intros. rewrite
  power_two. split_Rabs; ring.
Qed.

Lemma rule_norm_sum r m X : r > 0 -> norm r m X = power (sum (range 1 m) (fun i => sum (range 1 1) (fun _ => power
  (Rabs (X i)) r))) (1 / r).
Proof. intros _. unfold norm. f_equal. apply sum_ext. intros. write_out. Qed.

Lemma rule_norm_scale r m c X : r >= 1 -> norm r m (scale c X) = Rabs c * norm r m X.
Proof.
  intros H. unfold norm, scale. assert (P : forall a, Rabs a >= 0) by (intro; apply Rle_ge, Rabs_pos). rewrite
  (sum_ext _ _ (fun j => power (Rabs c) r * power (Rabs (X j)) r)) by (intros; now rewrite Rabs_mult,
  power_product). rewrite <- (sum_join_left eq_refl), power_product by auto using sum_non_negative,
  power_non_negative. f_equal. destruct (P c) as [C | ->]; [| rewrite !power_zero_base; try lra; side]. rewrite
  (power_as_exp _ r), power_as_exp, ln_exp, <- (exp_ln _ C) at 1 by (trivial; apply exp_pos). rewrite ln_exp.
  rewrite <- (exp_ln _ C) at 2. f_equal. field. lra.
Qed.

Lemma rule_norm_non_negative r m X : norm r m X >= 0.
Proof. apply power_non_negative, sum_non_negative. intros. apply power_non_negative, Rle_ge, Rabs_pos. Qed.

Lemma rule_inner_product n A x : dot n A x = sum (range 1 n) (fun i => A i * x i).
Proof. trivial. Qed.

Lemma rule_flip_sign {T} (S : T -> Prop) f : argmin S f = argmax S (fun x => - f x).
Proof. apply flip_sign. Qed.

Lemma rule_take_logs {T} (S : T -> Prop) f : (forall x, S x -> f x > 0) -> argmax S f = argmax S (fun x => ln (f x)).
Proof. intros H. apply same_order. intros. apply ln_order; auto. Qed.

Lemma rule_take_logs_negative {T} (S : T -> Prop) f : (forall x, S x -> f x < 0) -> argmax S f = argmax S (fun x => - ln (- f
  x)).
Proof. intros H. apply same_order. intros x y X%H Y%H. generalize (ln_order (- f y) (- f x)). lra. Qed.

Lemma rule_square_objective {T} (S : T -> Prop) f : (forall x, S x -> f x >= 0) -> argmax S f = argmax S (fun x => f x ^ 2).
Proof. intros H. apply same_order. intros x y X%H Y%H. nra. Qed.

Lemma rule_square_negative {T} (S : T -> Prop) f : (forall x, S x -> f x <= 0) -> argmax S f = argmax S (fun x => - f x ^ 2).
Proof. intros H. apply same_order. intros x y X%H Y%H. nra. Qed.

Lemma rule_same_domain {T} (S U : T -> Prop) f : (forall x, S x -> U x) -> (forall x, U x -> S x) -> argmax
  S f = argmax U f.
Proof. intros. f_equal. apply same_set. split; auto. Qed.

Lemma rule_drop_constants {T} (S : T -> Prop) f g k : (forall x, S x -> f x = g x + k) -> argmax S f = argmax S g.
Proof. intros H. apply same_order. intros x y X%H Y%H. lra. Qed.

Lemma rule_drop_factor {T} (S : T -> Prop) f g c k : c > 0 -> (forall x, S x -> f x = c * g x + k) -> argmax S f = argmax S g.
Proof. intros C H. apply same_order. intros x y X%H Y%H. nra. Qed.

Lemma rule_up_to_constant {T} (S : T -> Prop) f g c : (forall x, S x -> f x = g x + c) -> differ_by_constant S f g.
Proof. now exists c. Qed.

Lemma rule_proportional {T} (S : T -> Prop) f g c : c <> 0 -> (forall x, S x -> f x = c * g x) -> proportional S f g.
Proof. now exists c. Qed.

Lemma rule_entry_sum A C i : add A C i = A i + C i.
Proof. trivial. Qed.

Lemma rule_entry_scale A c i : scale c A i = c * A i.
Proof. trivial. Qed.
