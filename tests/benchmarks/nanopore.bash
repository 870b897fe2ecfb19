# nanopore.call beside nanopolish on real reads, then SNVs and phasing on simulated ones.
# shellcheck source=tests/benchmarks/common.bash
source "$(dirname "$0")/common.bash"
gzip -dc "$DATA"/nanopore/ecoli-ref/*.fa.gz > ref.fa
samtools faidx ref.fa

# Rows that share a read, a strand and a place are paired in their order.
compare() {
  awk -F '\t' 'FNR == 1 { next } { key = $2 " " $3 " " $5; key = key " " ++seen[NR == FNR, key] }
    NR == FNR { theirs[key] = $6; rows++; next }
    key in theirs { a = theirs[key]; n++; x += a; y += $6; xx += a * a; xy += a * $6; yy += $6 * $6 }
    END { printf "%d of %d rows, r %.5f", n, rows, (n * xy - x * y) / sqrt((n * xx - x * x) * (n * yy - y * y)) }' "$@"
}

auc() {
  { tail -n +2 "$1" | cut -f 6 | sed 's/$/ 1/' && tail -n +2 "$2" | cut -f 6 | sed 's/$/ 0/'; } | sort -g |
    awk '$2 { wins += negatives; positives++ } !$2 { negatives++ } END { printf "%.4f", wins / positives / negatives }'
}

call() {
  measure ccsflow stage nanopore.call --signal "$set/reads.blow5" --reads "$set/$1.bam" --reference ref.fa \
    --outdir "$set/$2" "${@:3}"
}
polish() {
  measure sh -c "nanopolish call-methylation -t 1 -r $set/reads.fa -b $set/$1.bam -g ref.fa ${3:-} > $set/$2.tsv"
}

for set in ecoli-r94 ecoli-r9-msssi ecoli-r9-unmeth; do
  mkdir $set
  cp "$DATA/nanopore/$set"/reads.{blow5,bam,bam.bai} $set
  samtools fasta $set/reads.bam > $set/reads.fa 2> log
  nanopolish index --slow5 $set/reads.blow5 $set/reads.fa 2> log
  minimap2 -Y -ax map-ont ref.fa $set/reads.fa 2> log | samtools sort --write-index -o $set/soft.bam##idx##$set/soft.bam.bai
  polish soft soft
  polish reads hard
  theirs=$cpu
  call reads default --threads 1
  echo "$set: nanopolish $theirs CPU s, ccsflow $cpu CPU s ($(calculate "$theirs / $cpu" 1)x), $megabytes MB"
  call reads like --hard_clips nanopolish
  echo "  against nanopolish on soft-clipped records: $(compare $set/soft.tsv $set/default/*.tsv)"
  echo "  against nanopolish on hard-clipped records: $(compare $set/hard.tsv $set/default/*.tsv)"
  echo "  the same with --hard_clips nanopolish: $(compare $set/hard.tsv $set/like/*.tsv)"
  echo "  nanopolish against itself, hard and soft: $(compare $set/hard.tsv $set/soft.tsv)"
done
echo "AUC: $(auc ecoli-r9-{msssi,unmeth}/default/*.tsv); nanopolish $(auc ecoli-r9-{msssi,unmeth}/hard.tsv)"

set=ecoli-r94
for _ in {1..20}; do echo $set/soft.bam; done | xargs samtools cat -o $set/many.bam
for threads in 1 2; do
  call many many --threads $threads
  walls[threads]=$wall
  echo "twenty copies, $threads threads: $wall s, $cpu CPU s, $megabytes MB"
done
echo "two threads are $(calculate "${walls[1]} / ${walls[2]}" 2)x one"

set=ecoli-r9-unmeth
measure ccsflow stage nanopore.train --signal ecoli-r9-msssi/reads.blow5 --reads ecoli-r9-msssi/reads.bam \
  --reference ref.fa --methylation all --from_unmodified --min_events 20
echo trained.model > models.fofn
polish reads trained "--models-fofn models.fofn"
call reads trained --table trained.model
echo "a table of $(wc -l < trained_kmers.txt) trained k-mers in both callers: $(compare $set/trained.tsv $set/trained/*.tsv)"

: > none.bed
for trial in 30:0.02 30:0.06 30:0.10 15:0.06; do
  reads=(--reads aligned.bam --reference simulated.fa)
  measure ccsflow stage simulate.sample --length 1000000 --coverage "${trial%:*}" --signal calls --difficult --seed 7
  measure ccsflow stage nanopore.simulate --reads simulated.bam --error_rate "${trial#*:}"
  measure ccsflow stage minimap2.align --preset map-ont --reads basecalls.bam --reference simulated.fa
  for platform in nanopore hifi; do
    measure ccsflow stage snv.call "${reads[@]}" --platform $platform
    measure ccsflow stage phase.phase "${reads[@]}" --vcf variants.vcf.gz
    measure ccsflow stage simulate.score --truth_vcf truth.vcf.gz --truth_regions truth.regions.bed \
      --vcf phased.vcf.gz --regions none.bed
    echo "simulated, coverage:errors $trial, as $platform:$(sed -n 2,3p recovered.txt | tr -s ' \n' ' ')"
  done
done
