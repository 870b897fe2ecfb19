# Whether the student changes the results of a simulated sample.
# shellcheck source=tests/benchmarks/common.bash
source "$(dirname "$0")/common.bash"

ccsflow run demo_data --outdir . &> log
ccsflow stage ccsmeth.distill --reads ccsflow_simulated_sample.bam --model ccsmeth_cm_model.ckpt --cpgs 40000 --epochs 10 2>&1 |
  grep -E '^(agreement with|teacher)'
printf 'include = "demo"\nsteps.distill.when = "false"\nsteps.call_mods.in.student = "model.student"\n' > student.toml
ccsflow run demo --precision exact --outdir exact &> log
ccsflow run student.toml --outdir student 2>&1 | grep -o 'path: .*'

for reads in 1 5; do
  paste {exact,student}/demo/mods_freq/*.all.bed | awk -v reads=$reads '
    $2 != $13 { exit 1 } $10 >= reads { n++; x += $11; y += $22; xx += $11^2; yy += $22^2; xy += $11 * $22 }
    END { printf "site frequencies: r = %.4f on the %d sites with %d or more reads\n",
      (n * xy - x * y) / sqrt((n * xx - x^2) * (n * yy - y^2)), n, reads }'
done
grep regions {exact,student}/recovered.txt
