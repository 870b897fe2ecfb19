# A read-level model trained on real kinetics, with the instrument's own calls as labels.
# shellcheck source=tests/benchmarks/common.bash
source "$(dirname "$0")/common.bash"

real_reads fit.bam 'NR % 5 != 0 && /MM:Z:[^\t]*C\+m/' 1
real_reads held.bam 'NR % 5 == 0 && /MM:Z:[^\t]*C\+m/' 1
printf 'Path\tLabel\nfit.bam\tcalls\n' > sheet.tsv
measure ccsflow run train_read_model --input sheet.tsv --outdir . --layers 1 --hidden 24 --batch_size 64 \
  --learning_rate 0.01 --decay 0.7 --dropout 0.4 --min_epochs 10 --max_epochs 10 --validation 0.08 --zero_start
echo "training: $cpu CPU s"
ccsflow stage ccsmeth.call_mods --reads held.bam --model model.ckpt --precision exact &> log

# One line for each 5mC call: the read and which of its Cs it is, then whether it is methylated.
states() {
  samtools view -e "$2" "$1" | awk '{
    for (i = 12; i <= NF; i++) { if ($i ~ /^MM:Z:/) mm = substr($i, 6); if ($i ~ /^ML:B:/) split($i, ml, ",") }
    groups = split(mm, group, ";"); at = 1
    for (g = 1; g <= groups; g++) {
      count = split(group[g], skip, ","); c = 0
      for (i = 2; i <= count; i++) { c += skip[i] + 1; at++; if (skip[1] ~ /^C\+m/) print $1 ":" c, (ml[at] > 127) }
    } }' | LC_ALL=C sort
}
LC_ALL=C join <(states modbam.bam '[MN]') <(states held.bam '[MM]') |
  awk '{ same += $2 == $3 } END { printf "the instrument'\''s call on %.1f%% of %d CpGs in held-back reads\n", 100 * same / NR, NR }'
