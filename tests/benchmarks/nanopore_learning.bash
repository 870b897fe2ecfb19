# Imputation and k-mer selection on the real R9.4 CpG table, the real controls and E. coli.
# PARTS chooses among kl, auc, selection and experiment.
# shellcheck source=tests/benchmarks/common.bash
source "$(dirname "$0")/common.bash"

table=$DATA/assets/r9.4_450bps.cpg.6mer.template.model
genome=$DATA/nanopore/ecoli-ref/NC_000913.3.fa.gz
wanted() { [[ " ${PARTS:-kl auc selection experiment} " == *" $1 "* ]]; }

# draw PERCENT SEED: that share of the trained modified k-mers, at random, into kept.txt.
draw() {
  awk -v seed="$2" 'BEGIN { state = seed } $1 ~ /^[ACGMT]+$/ && $1 ~ /M/ && $1 !~ /M[ACMT]|CG/ {
    state = (state * 48271 + 11) % 2147483647; print state, $1 }' "$table" |
    sort -n | awk -v count=$((2209 * $1 / 100)) 'NR <= count { print $2 }' > kept.txt
}

amortize() {
  measure ccsflow stage nanopore.amortize --table "$table" --kmers kept.txt --threads 1 "$@"
  echo "$(grep 'hidden KL' log | xargs); $cpu CPU s"
}

# auc TABLE: of the log-likelihood ratios, methylated against unmethylated control.
auc() {
  for set in msssi unmeth; do
    ccsflow stage nanopore.call --signal "$DATA/nanopore/ecoli-r9-$set/reads.blow5" --table "$1" \
      --reads "$DATA/nanopore/ecoli-r9-$set/reads.bam" --reference "$genome" &> log
    awk -v set=$set 'NR > 1 { print $6, set }' methylation_calls.tsv
  done | sort -g | awk '
    function flush() { area += yes * (below + no / 2); below += no; all += yes; yes = no = 0 }
    $1 != last { flush(); last = $1 } { if ($2 == "msssi") yes++; else no++ }
    END { flush(); printf "%.3f", area / all / below }'
}

# The controls' AUC with the k-mers outside kept.txt left unmodified, and imputed.
compare() {
  awk -v OFS='\t' 'FILENAME == "kept.txt" { kept[$1]; next } /^#/ { print; next }
    { plain = $1; gsub(/M/, "C", plain); level[$1] = $2 OFS $3 }
    { print $1, level[$1 in kept ? $1 : plain], $4, $5 }' kept.txt "$table" > unfilled.model
  echo "$1: $(amortize); AUC $(auc unfilled.model) without, $(auc amortized.model) with"
}

if wanted kl; then
  for seed in 1 2 3 4 5; do
    draw 10 $seed
    echo "10% at random, draw $seed: $(amortize)"
  done
fi

if wanted auc; then
  for percent in 5 10 30 100; do
    draw $percent 1
    compare "$percent% at random"
  done
fi

if wanted selection; then
  for percent in 5 10 30; do
    measure ccsflow stage nanopore.select --reference "$genome" --percent $percent
    echo "$(paste -sd ';' selection.tsv | tr '\t' ' '); $cpu CPU s"
    cp kmers.txt kept.txt
    compare "$percent% selected"
  done
fi

if wanted experiment; then
  measure ccsflow run nanopore_experiment --outdir .
  echo "the experiment, on simulated signal: $cpu CPU s"
  cat accuracy.tsv
fi
