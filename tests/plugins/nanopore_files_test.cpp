#include <zlib.h>
#include <zstd.h>

#include <boost/algorithm/hex.hpp>

#include "lib/pores/pore_table.hpp"
#include "lib/pores/signal/signal_set.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class SignalFiles : public Sandbox {
 protected:
  static constexpr const char* kSlow5 =
      "#slow5_version\t0.2.0\n#num_read_groups\t2\n@sequencing_kit\ta\tb\n#char*\n"
      "#read_id\tread_group\tdigitisation\toffset\trange\tsampling_rate\tlen_raw_signal\traw_"
      "signal\n"
      "r1\t0\t8192\t3\t1024\t4000\t7\t500,510,300,-32768,32767,0,1\n";

  /// The read of kSlow5 with two auxiliary fields, as pyslow5 1.5.0 encodes it.
  static std::string record(bool packed) {
    return boost::algorithm::unhex(
        std::string(
            "0200723100000000000000000000c04000000000000008400000000000009040000000000040af40") +
        (packed ? "1400000000000000070000009106e80314a301570201feff01fdff02"
                : "0700000000000000f401fe012c010080ff7f00000100") +
        "0200000000000000313207000000");
  }

  static std::string blow5(char method, bool packed) {
    const std::string plain = record(packed);
    std::string stored(1024, '\0');
    uLongf size = stored.size();
    if (method == 1) {
      compress(reinterpret_cast<Bytef*>(stored.data()), &size,
               reinterpret_cast<const Bytef*>(plain.data()), plain.size());
    } else {
      size = ZSTD_compress(stored.data(), stored.size(), plain.data(), plain.size(), 1);
    }
    stored = method == 0 ? plain : stored.substr(0, size);
    std::string bytes = nanopore::blow5_header({});
    bytes[9] = method;
    bytes[14] = packed ? 1 : 0;
    nanopore::append_number(bytes, std::uint64_t{stored.size()});
    return bytes + stored + "5WOLB";
  }

  nanopore::Signal load(const std::string& bytes) const {
    write("signal", bytes);
    const nanopore::SignalSet signals({path("signal")});
    const nanopore::ReadIndex index = signals.make_index(1);
    EXPECT_FALSE(signals.find(index, "r2"));
    return signals.find(index, "r1").value();
  }
  std::string refusal(const std::string& bytes) const {
    return refusal_of([&] { load(bytes); });
  }
};

TEST_F(SignalFiles, EveryEncodingGivesTheSameRead) {
  write("unix", kSlow5);
  Strings files{kSlow5, "\xEF\xBB\xBF" + ok("sed 's/$/\\r/' unix; echo")};
  for (const char method : {'\0', '\1', '\2'}) {
    for (const bool packed : {false, true}) files.push_back(blow5(method, packed));
  }
  files.push_back(nanopore::blow5_header({}) + nanopore::encode_record(load(kSlow5)) + "5WOLB");
  for (const std::string& file : files) {
    const nanopore::Signal signal = load(file);
    EXPECT_THAT(signal.samples, ElementsAre(500, 510, 300, -32768, 32767, 0, 1));
    EXPECT_EQ(signal.picoamperes()[0], 62.875F);
    EXPECT_EQ(signal.sampling_rate, 4000);
  }
}

TEST_F(SignalFiles, OtherFormatsNameTheirConverter) {
  EXPECT_THAT(refusal("\x8BPOD\r\n\x1A\n"), HasSubstr("blue-crab p2s"));
  EXPECT_THAT(refusal("\x89HDF\r\n\x1A\n"), HasSubstr("slow5tools f2s"));
  EXPECT_THAT(refusal(blow5(1, true).replace(14, 1, "\2")), HasSubstr("slow5tools view"));
  EXPECT_THAT(refusal(""), HasSubstr("not SLOW5 or BLOW5"));
  write("run/pass/a.pod5", "\x8BPOD\r\n\x1A\n");
  EXPECT_THAT(refusal_of([&] { nanopore::SignalSet({path("run")}); }), HasSubstr("blue-crab"));
  write("run/pass/a.blow5", blow5(2, true));
  EXPECT_EQ(nanopore::SignalSet({path("run")}).files().size(), 1);
}

TEST_F(SignalFiles, DamageAndRepeatsAreRefused) {
  const std::string whole = blow5(1, true);
  for (std::size_t size = 6; size < whole.size(); ++size) {
    ASSERT_THAT(refusal(whole.substr(0, size)), HasSubstr("truncated")) << size;
  }
  std::string flipped = whole;
  flipped[flipped.size() - 20] ^= 1;
  EXPECT_THAT(refusal(flipped), HasSubstr("corrupt"));
  const std::string text = kSlow5;
  EXPECT_THAT(refusal(text.substr(0, text.size() - 1)), HasSubstr("truncated"));
  EXPECT_THAT(refusal(text.substr(0, text.size() - 3) + "\n"), HasSubstr("corrupt"));
  write("a.blow5", whole);
  write("b.slow5", text);
  EXPECT_THAT(refusal_of([&] { nanopore::SignalSet({path()}).make_index(2); }),
              HasSubstr("b.slow5: the read r1 is also earlier in"));
}

using PoreTables = Sandbox;

TEST_F(PoreTables, ThePublishedOnesLoadAndSurviveWriting) {
  REQUIRE_DATA();
  const auto cpg = nanopore::read_pore_table(data("assets/r9.4_450bps.cpg.6mer.template.model"));
  EXPECT_EQ(cpg.modified_ranks().size(), 2669);
  EXPECT_EQ(cpg.levels[cpg.rank("AAAAAM")].mean, 84.0604F);
  EXPECT_EQ(cpg.kmer(cpg.unmodified(cpg.rank("AMGAAM"))), "ACGAAC");
  const auto gpc = nanopore::read_pore_table(data("assets/r9.4_450bps.gpc.6mer.template.model"));
  nanopore::write_pore_table(path("copy"), gpc);
  const auto copy = nanopore::read_pore_table(path("copy"));
  EXPECT_EQ(copy.motif.mark("CGCGC"), "CGMGM");
  EXPECT_EQ(copy.kit, "r9.4_450bps");
  EXPECT_TRUE(std::ranges::equal(copy.levels, gpc.levels, {}, &nanopore::Level::stdv,
                                 &nanopore::Level::stdv));
}

TEST_F(PoreTables, MistakesAreRefusedWithTheirCause) {
  const auto refusal = [&](const std::string& text) {
    write("t", text);
    return refusal_of([&] { nanopore::read_pore_table(path("t")); });
  };
  const std::string rest = "C\t2\t1\nG\t3\t1\nT\t4\t1\n";
  EXPECT_EQ(refusal("kmer,level_mean,level_stdv\r\n\r\n\"a\",1,1\r\n" + rest), "");
  EXPECT_THAT(refusal(rest), HasSubstr("it lacks A"));
  EXPECT_THAT(refusal("A 1 1\nC 1 1\n" + rest), HasSubstr("it has C twice"));
  EXPECT_THAT(refusal("A\t80,5\t1,5\n" + rest), HasSubstr("t:1: expected a k-mer, then"));
  EXPECT_THAT(refusal("A 80,5 1,5\n" + rest), HasSubstr("t:1: expected"));
  EXPECT_THAT(refusal("A\t\t1\t1\n" + rest), HasSubstr("t:1: expected"));
  EXPECT_THAT(refusal("kmer level_stdv level_mean\nA 1 1\n" + rest), HasSubstr("the columns must"));
  EXPECT_THAT(refusal("A 1 0\n" + rest), HasSubstr("deviation"));
  EXPECT_THAT(refusal("A nan 1\n" + rest), HasSubstr("t:1"));
  EXPECT_THAT(refusal("#motif CA MA\nA 1 1\n" + rest), HasSubstr("palindrome"));
}

}  // namespace ccsflow::test
