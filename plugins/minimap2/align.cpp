#include "minimap2/align.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <deque>
#include <future>
#include <mutex>

#include "lib/base/text_file.hpp"
#include "lib/genome/alt_contigs.hpp"
#include "lib/hts/bam_sorter.hpp"
#include "lib/stage/sample_reads.hpp"
#include "minimap2/paf.hpp"

namespace ccsflow::minimap2 {
namespace {

using namespace bio;

std::vector<std::string> common_arguments(const Context& context) {
  // An index in several parts would give each read a best hit in each.
  return {"-x", context.text("preset"), "-I", "1000G", "-t", std::to_string(context.threads())};
}

using Stream = std::unique_ptr<std::FILE, decltype(&std::fclose)>;

std::pair<Stream, Stream> make_pipe() {
  std::array<int, 2> ends{};
  check_write(::pipe2(ends.data(), O_CLOEXEC) == 0, "a pipe");
  return {Stream(::fdopen(ends[0], "r"), &std::fclose),
          Stream(::fdopen(ends[1], "w"), &std::fclose)};
}

/// The reads that minimap2 has been sent and has not answered. It answers in order.
class ReadsInFlight {
 public:
  void push(Record read) {
    const std::scoped_lock lock(mutex_);
    reads_.push_back(std::move(read));
  }
  Record pop() {
    const std::scoped_lock lock(mutex_);
    if (reads_.empty()) return nullptr;
    Record read = std::move(reads_.front());
    reads_.pop_front();
    return read;
  }

 private:
  std::mutex mutex_;
  std::deque<Record> reads_;
};

std::vector<std::uint32_t> clipped_cigar(const Hit& hit, std::int32_t read_length) {
  std::array clips = {static_cast<std::uint32_t>(hit.query_start),
                      static_cast<std::uint32_t>(read_length - hit.query_end)};
  if (hit.reverse) std::swap(clips[0], clips[1]);
  std::vector<std::uint32_t> cigar = hit.cigar;
  if (clips[0] > 0) cigar.insert(cigar.begin(), bam_cigar_gen(clips[0], BAM_CSOFT_CLIP));
  if (clips[1] > 0) cigar.push_back(bam_cigar_gen(clips[1], BAM_CSOFT_CLIP));
  return cigar;
}

/// A hit as the SA tag lists it, with its CIGAR reduced to the overall shape.
std::string summary_of(const Hit& hit, std::int32_t read_length) {
  const std::int64_t query = hit.query_end - hit.query_start;
  const std::int64_t reference =
      bam_cigar2rlen(static_cast<int>(hit.cigar.size()), hit.cigar.data());
  const std::int64_t before = hit.reverse ? read_length - hit.query_end : hit.query_start;
  std::string cigar;
  for (const auto& [length, letter] : {std::pair{before, 'S'},
                                       {std::min(query, reference), 'M'},
                                       {query - reference, 'I'},
                                       {reference - query, 'D'},
                                       {read_length - query - before, 'S'}}) {
    if (length > 0) cigar += fmt::format("{}{}", length, letter);
  }
  return fmt::format("{},{},{},{},{},{};", hit.contig, hit.position + 1, hit.reverse ? '-' : '+',
                     cigar, hit.mapq, edit_count(hit));
}

/// Turns minimap2's answers into sorted records.
class Collector {
 public:
  Collector(const Context& context, const Header& header, ReadsInFlight& in_flight)
      : header_(header),
        in_flight_(in_flight),
        sorter_(Header(sam_hdr_dup(header.get())), context.scratch(), kSortMemory,
                context.threads()) {}

  void take(const PafLine& line) {
    if (!line.serial || *line.serial != count_) {
      place_read();
      read_ = in_flight_.pop();
      if (!read_ || name_of(*read_) != line.read ||
          line.serial.value_or(count_ + 1) != count_ + 1) {
        throw std::runtime_error(
            fmt::format("minimap2 answered out of order, at the read {}", line.read));
      }
      ++count_;
    }
    if (line.hit) hits_.push_back(*line.hit);
  }

  void finish(const Context& context) {
    place_read();
    if (in_flight_.pop()) {
      throw std::runtime_error(fmt::format("minimap2 stopped after {} reads", count_));
    }
    sorter_.finish(context.output("bam"));
    context.metric("reads", count_);
    context.metric("unmapped", unmapped_);
  }

  std::uint64_t count() const { return count_; }

 private:
  void place_read() {
    if (!read_) return;
    resolve_overlaps(hits_);
    for (const Hit& hit : hits_) {
      const int contig = sam_hdr_name2tid(header_.get(), hit.contig.c_str());
      if (contig < 0) {
        throw Refusal("the minimap2 index is of another reference: it has the contig " +
                      hit.contig);
      }
      const auto flag = static_cast<std::uint16_t>((read_->core.flag & ~BAM_FUNMAP) |
                                                   (hit.reverse ? BAM_FREVERSE : 0) |
                                                   (&hit == hits_.data() ? 0 : BAM_FSUPPLEMENTARY));
      Record placed = placed_copy(*read_, flag, contig, hit.position, hit.mapq,
                                  clipped_cigar(hit, read_->core.l_qseq));
      set_tag(*placed, "NM", edit_count(hit));
      std::string others;
      for (const Hit& other : hits_) {
        if (&other != &hit) others += summary_of(other, read_->core.l_qseq);
      }
      if (!others.empty()) set_tag(*placed, "SA", others);
      sorter_.add(std::move(placed));
    }
    if (hits_.empty()) {
      ++unmapped_;
      sorter_.add(std::move(read_));
    }
    read_.reset();
    hits_.clear();
  }

  const Header& header_;
  ReadsInFlight& in_flight_;
  BamSorter sorter_;
  Record read_;
  std::vector<Hit> hits_;
  std::uint64_t count_ = 0;
  std::uint64_t unmapped_ = 0;
};

}  // namespace

void build_index(const Context& context) {
  const Reference reference(context.input("reference"), context.scratch());
  std::vector<std::string> arguments = common_arguments(context);
  arguments.insert(arguments.end(),
                   {"-d", context.output("index"), alignment_target(context, reference)});
  context.run_tool("minimap2", arguments);
}

void align(const Context& context) {
  const Reference reference(context.input("reference"), context.scratch());
  SampleReads reads(context);
  const Header header =
      aligned_header(reference, reads, "minimap2.align", "minimap2 -x " + context.text("preset"));

  const auto index = context.optional_input("index");
  std::vector<std::string> arguments = common_arguments(context);
  arguments.insert(arguments.end(),
                   {"-c", "--eqx", "--secondary=no", "--paf-no-hit", "-y", "-K", "50M",
                    index ? *index : alignment_target(context, reference), "-"});
  auto [its_input, questions] = make_pipe();
  auto [answers, its_output] = make_pipe();
  const auto tool = context.start_tool("minimap2", arguments, ::fileno(its_input.get()),
                                       ::fileno(its_output.get()));
  its_input.reset();
  its_output.reset();

  ReadsInFlight in_flight;
  std::atomic<double> fraction_sent = 0;
  std::atomic<std::uint64_t> sent = 0;
  auto feeder = std::async(std::launch::async, [&, pipe = std::move(questions)]() mutable {
    const Stream fasta = std::move(pipe);
    while (Record read = reads.next_unaligned()) {
      const std::string entry =
          fmt::format(">{} xs:i:{}\n{}\n", name_of(*read), ++sent, original_sequence(*read));
      in_flight.push(std::move(read));
      fraction_sent = reads.reader().fraction_read();
      if (std::fputs(entry.c_str(), fasta.get()) < 0) {
        break;  // minimap2 died, and its status will say so
      }
    }
  });

  Collector collector(context, header, in_flight);
  {
    // Closed before the feeder is awaited, even on an exception: that ends minimap2, and so the
    // feeder.
    const Stream paf = std::move(answers);
    LineReader lines(fmt::format("/dev/fd/{}", ::fileno(paf.get())));
    while (const auto line = lines.next()) {
      collector.take(parse_paf(*line));
      context.progress(
          fraction_sent * static_cast<double>(collector.count()) / static_cast<double>(sent),
          collector.count(), "reads");
    }
  }
  feeder.get();
  context.wait_tool(tool);
  collector.finish(context);
  reads.skipped().save(context, "Alignment");
}

}  // namespace ccsflow::minimap2
