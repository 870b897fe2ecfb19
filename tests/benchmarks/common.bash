# What the benchmarks share.

# measure COMMAND...: sets cpu and wall (seconds, of all its processes) and megabytes (the largest).
measure() {
  local TIMEFORMAT='%3R %3U %3S' user system
  { time /usr/bin/time -o peak -f %M "$@" &> log; } 2> seconds || { tail log; return 1; }
  read -r wall user system < seconds
  cpu=$(calculate "$user + $system")
  megabytes=$(($(cat peak) / 1024))
  export wall cpu megabytes
}

calculate() { awk "BEGIN { printf \"%.${2:-3}f\", $1 }"; }

# real_reads BAM CONDITION COPIES: the real reads with kinetics, unaligned, whose number (NR) meets
# an awk condition. Each copy has names of its own.
real_reads() {
  {
    printf '@HD\tVN:1.6\tSO:unknown\n@PG\tID:benchmark\n' # ccsmeth hangs without a @PG line
    for name in kinetics/reads fiberseq/{all,m6a-only,revio,three_two}; do
      samtools fastq -T fi,fp,ri,rp,fn,rn,np,MM,ML "$DATA/hifi/$name.bam" 2> /dev/null |
        samtools import -T '*' - | grep -v '^@'
    done | awk -F '\t' -v OFS='\t' -v copies="$3" "$2"' { kept[++n] = $0 }
      END { for (copy = 1; copy <= copies; copy++) for (i = 1; i <= n; i++) { $0 = kept[i]; $1 = $1 "." copy; print } }'
  } | samtools view -b -o "$1"
}

# Prints the ML of each 5mC call that ccsflow made, one on each line.
likelihoods() {
  samtools view -e '[MN]' "$1" | awk '{
    for (i = 12; i <= NF; i++) { if ($i ~ /^MM:Z:/) mm = $i; if ($i ~ /^ML:B:/) ml = $i }
    sub(/;.*/, "", mm); count = gsub(/,/, "", mm); split(ml, values, ",")
    for (i = 2; i <= count + 1; i++) print values[i] }'
}

agreement() {
  paste <(likelihoods "$1") <(likelihoods "$2") | awk '
    { same += ($1 > 127) == ($2 > 127); d = ($1 - $2) / 256; signed += d; apart += d < 0 ? -d : d }
    END { printf "%.2f%% same calls, mean difference %.4f, signed %+.4f", 100 * same / NR, apart / NR, signed / NR }'
}
