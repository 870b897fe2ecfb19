#include <zstd.h>

#include <bit>
#include <cstring>
#include <memory>

#include "lib/mods/store_format.hpp"

namespace ccsflow::bio {
namespace {

static_assert(std::endian::native == std::endian::little);

/// A read as it stands in a block, before the columns of all the block's calls.
struct ReadRecord {
  std::uint64_t molecule;
  std::uint32_t start;
  std::uint32_t end;
  std::uint32_t phase_set;
  std::uint32_t calls;
  std::uint32_t unused;
  std::uint8_t haplotype;
  std::uint8_t reverse;
  std::uint8_t has_hydroxy;
  std::uint8_t spare;
};
static_assert(sizeof(ReadRecord) == 32);

/// The columns of a block's calls, a byte for each call in each. Like bytes together compress well.
/// A step is the distance from the list's previous call, or from the read's start.
enum CallColumn : std::size_t {
  kStep0,
  kStep1,
  kStep2,
  kStep3,
  kLikelihood,
  kHydroxy,
  kKind,
  kCallColumns
};
/// In kKind, the outcome is below this bit.
constexpr unsigned kReverseBit = 8;
static_assert(kOutcomes == kReverseBit);

}  // namespace

std::string compress_frame(std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  &ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size)) throw std::runtime_error(ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

std::string decompress_frame(std::string_view frame, const fs::path& file) {
  constexpr std::uint64_t kMaxBytes = 1U << 30U;
  const std::uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  std::string bytes(size <= kMaxBytes ? size : 0, '\0');
  if (size > kMaxBytes ||
      ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size()) != size) {
    reject(file, "this call store is damaged");
  }
  return bytes;
}

std::string encode_block(std::span<const PlacedRead> reads) {
  std::size_t calls = 0;
  for (const PlacedRead& read : reads) calls += read.calls.size() + read.unused.size();
  const std::uint64_t count = reads.size();
  std::string bytes(sizeof count + count * sizeof(ReadRecord) + calls * kCallColumns, '\0');
  std::memcpy(bytes.data(), &count, sizeof count);
  char* next_record = bytes.data() + sizeof count;
  char* next_call = next_record + count * sizeof(ReadRecord);
  const auto put = [&](std::size_t column, std::uint32_t value) {
    next_call[column * calls] = static_cast<char>(value);
  };
  for (const PlacedRead& read : reads) {
    const ReadRecord record{read.molecule,
                            read.start,
                            read.end,
                            read.phase_set,
                            static_cast<std::uint32_t>(read.calls.size()),
                            static_cast<std::uint32_t>(read.unused.size()),
                            read.haplotype,
                            read.reverse,
                            read.has_hydroxy,
                            0};
    std::memcpy(next_record, &record, sizeof record);
    next_record += sizeof record;
    for (const std::vector<PlacedCall>* list : {&read.calls, &read.unused}) {
      std::uint32_t previous = read.start;
      for (const PlacedCall& call : *list) {
        const std::uint32_t step = call.position - std::exchange(previous, call.position);
        for (const std::size_t column : {kStep0, kStep1, kStep2, kStep3}) {
          put(column, step >> (8 * column));
        }
        put(kLikelihood, call.likelihood);
        put(kHydroxy, call.hydroxy);
        put(kKind, static_cast<unsigned>(call.outcome) + (call.reverse ? kReverseBit : 0));
        ++next_call;
      }
    }
  }
  return compress_frame(bytes);
}

void decode_block(std::string_view frame, const fs::path& file, std::vector<PlacedRead>& reads) {
  const auto expect = [&](bool sound) {
    if (!sound) reject(file, "a block of this call store is damaged");
  };
  const std::string bytes = decompress_frame(frame, file);
  std::uint64_t count = 0;
  expect(bytes.size() >= sizeof count);
  std::memcpy(&count, bytes.data(), sizeof count);
  expect(count <= (bytes.size() - sizeof count) / sizeof(ReadRecord));
  const char* next_record = bytes.data() + sizeof count;
  const char* next_call = next_record + count * sizeof(ReadRecord);
  const std::size_t calls =
      static_cast<std::size_t>(bytes.data() + bytes.size() - next_call) / kCallColumns;
  const auto get = [&](std::size_t column) {
    return static_cast<std::uint8_t>(next_call[column * calls]);
  };
  std::size_t calls_left = calls;
  reads.resize(count);
  for (PlacedRead& read : reads) {
    ReadRecord record{};
    std::memcpy(&record, next_record, sizeof record);
    next_record += sizeof record;
    expect(record.haplotype <= 2 && record.start < record.end);
    read.molecule = record.molecule;
    read.start = record.start;
    read.end = record.end;
    read.phase_set = record.phase_set;
    read.haplotype = record.haplotype;
    read.reverse = record.reverse != 0;
    read.has_hydroxy = record.has_hydroxy != 0;
    for (const auto& [list, size] :
         {std::pair(&read.calls, record.calls), {&read.unused, record.unused}}) {
      expect(size <= calls_left);
      calls_left -= size;
      list->resize(size);
      std::uint64_t position = read.start;
      for (PlacedCall& call : *list) {
        for (const std::size_t column : {kStep0, kStep1, kStep2, kStep3}) {
          position += std::uint64_t{get(column)} << (8 * column);
        }
        call = {static_cast<std::uint32_t>(position), get(kLikelihood),
                static_cast<Outcome>(get(kKind) % kReverseBit), get(kKind) >= kReverseBit,
                get(kHydroxy)};
        ++next_call;
      }
      expect(position < read.end);
    }
  }
}

}  // namespace ccsflow::bio
