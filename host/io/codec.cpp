#include "host/io/codec.hpp"

#include <iconv.h>
#include <isa-l/igzip_lib.h>
#include <strings.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <new>
#include <vector>

#include "host/io/file.hpp"
#include "kernels/support/pipeline.hpp"

namespace bitsieve::io {
namespace {

using namespace std::string_view_literals;

/// Runs an ISA-L call, whose two kinds of state name their buffers alike.
template <class State, class Call>
int run_isal(State& state, std::string_view& in, std::span<char>& room, const Call& call) {
  constexpr std::size_t most = std::size_t{1} << 30;
  const auto offered = static_cast<u32>(std::min(in.size(), most));
  const auto spare = static_cast<u32>(std::min(room.size(), most));
  state.next_in = reinterpret_cast<u8*>(const_cast<char*>(in.data()));
  state.avail_in = offered;
  state.next_out = reinterpret_cast<u8*>(room.data());
  state.avail_out = spare;
  const int result = call();
  if (result < 0) return result;  // its counts may then be wild
  in.remove_prefix(offered - state.avail_in);
  room = room.subspan(spare - state.avail_out);
  return result;
}

class GzipDecoder final : public Codec {
 public:
  GzipDecoder() { start_member(); }

  std::string_view convert(std::string_view& in, std::span<char>& room, bool /*last*/) override {
    if (is_whole() && !in.empty()) start_member();
    const int result = run_isal(state_, in, room, [&] {
      // isal_inflate can skip a header by itself, but only one that arrives in one piece.
      const int read = in_header_ ? isal_read_gzip_header(&state_, &header_) : ISAL_DECOMP_OK;
      in_header_ = read != ISAL_DECOMP_OK;
      return in_header_ ? read : isal_inflate(&state_);
    });
    if (result == ISAL_INCORRECT_CHECKSUM) return "its checksum is wrong";
    if (result == ISAL_INVALID_WRAPPER) return "there is no gzip header where one should be";
    return result < 0 ? "its data cannot be decoded" : "";
  }
  [[nodiscard]] bool is_whole() const override { return state_.block_state == ISAL_BLOCK_FINISH; }

 private:
  void start_member() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    header_ = {};
    in_header_ = true;
  }

  inflate_state state_{};
  isal_gzip_header header_{};
  bool in_header_ = true;
};

class GzipEncoder final : public Codec {
 public:
  GzipEncoder() {
    isal_deflate_init(&stream_);
    stream_.gzip_flag = IGZIP_GZIP;
    stream_.level = 2;
    stream_.level_buf = tables_.data();
    stream_.level_buf_size = static_cast<u32>(tables_.size());
  }

  std::string_view convert(std::string_view& in, std::span<char>& room, bool last) override {
    stream_.end_of_stream = last;
    return run_isal(stream_, in, room, [&] { return isal_deflate(&stream_); }) == COMP_OK
               ? ""
               : "gzip failed";
  }
  [[nodiscard]] bool is_whole() const override {
    return stream_.internal_state.state == ZSTATE_END;
  }

 private:
  isal_zstream stream_{};
  std::vector<u8> tables_ = std::vector<u8>(ISAL_DEF_LVL2_DEFAULT);
};

template <class Context>
class Zstd : public Codec {
 public:
  [[nodiscard]] bool is_whole() const override { return whole_; }

 protected:
  Zstd(Context* context, std::size_t (*release)(Context*)) : context_(context, release) {
    if (context == nullptr) throw std::bad_alloc();
  }

  template <class Call>
  std::string_view run(std::string_view& in, std::span<char>& room, const Call& call) {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{room.data(), room.size(), 0};
    const std::size_t result = call(&to, &from);
    in.remove_prefix(from.pos);
    room = room.subspan(to.pos);
    // Between frames, a call that does nothing asks for the next one.
    if (result == 0 || from.pos + to.pos > 0) whole_ = result == 0;
    return ZSTD_isError(result) != 0 ? ZSTD_getErrorName(result) : "";
  }

  [[nodiscard]] Context* context() const { return context_.get(); }

 private:
  std::unique_ptr<Context, std::size_t (*)(Context*)> context_;
  bool whole_ = false;
};

class ZstdDecoder final : public Zstd<ZSTD_DCtx> {
 public:
  ZstdDecoder() : Zstd(ZSTD_createDCtx(), ZSTD_freeDCtx) {}

  [[nodiscard]] std::size_t working_bytes() const override { return ZSTD_sizeof_DCtx(context()); }

  std::string_view convert(std::string_view& in, std::span<char>& room, bool /*last*/) override {
    return run(in, room,
               [&](auto* to, auto* from) { return ZSTD_decompressStream(context(), to, from); });
  }
};

class ZstdEncoder final : public Zstd<ZSTD_CCtx> {
 public:
  ZstdEncoder() : Zstd(ZSTD_createCCtx(), ZSTD_freeCCtx) {
    ZSTD_CCtx_setParameter(context(), ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(context(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context(), ZSTD_c_nbWorkers, static_cast<int>(workers_));
    ZSTD_CCtx_setParameter(context(), ZSTD_c_jobSize, job_bytes);
  }

  /// Jobs wait on their way in and on their way out.
  [[nodiscard]] std::size_t working_bytes() const override {
    return (6 + 4 * std::size_t{workers_}) * job_bytes;
  }

  std::string_view convert(std::string_view& in, std::span<char>& room, bool last) override {
    const std::string_view problem = run(in, room, [&](auto* to, auto* from) {
      return ZSTD_compressStream2(context(), to, from, last ? ZSTD_e_end : ZSTD_e_continue);
    });
    ending_ = last;
    return problem;
  }
  [[nodiscard]] bool is_whole() const override { return ending_ && Zstd::is_whole(); }

 private:
  static constexpr int job_bytes = 512 << 10;
  unsigned workers_ = thread_count();
  bool ending_ = false;
};

class UnicodeDecoder final : public Codec {
 public:
  explicit UnicodeDecoder(const char* encoding) : converter_(iconv_open("UTF-8", encoding)) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) throw_errno("decode", encoding);
  }
  ~UnicodeDecoder() override { iconv_close(converter_); }

  std::string_view convert(std::string_view& in, std::span<char>& room, bool /*last*/) override {
    char* from = const_cast<char*>(in.data());
    char* to = room.data();
    std::size_t left = in.size();
    std::size_t spare = room.size();
    const bool stopped = iconv(converter_, &from, &left, &to, &spare) == ~std::size_t{0};
    in = {from, left};
    room = {to, spare};
    return stopped && errno == EILSEQ ? "it holds an impossible character" : "";
  }
  [[nodiscard]] bool is_whole() const override { return true; }

 private:
  iconv_t converter_;
};

template <class Kind>
std::unique_ptr<Codec> make() {
  return std::make_unique<Kind>();
}

template <int Bits>
std::unique_ptr<Codec> make_unicode() {
  return std::make_unique<UnicodeDecoder>(Bits == 16 ? "UTF-16" : "UTF-32");
}

bool ends_in_any_case(std::string_view path, std::string_view ending) {
  return path.size() >= ending.size() &&
         strncasecmp(path.data() + path.size() - ending.size(), ending.data(), ending.size()) == 0;
}

}  // namespace

std::span<const Encoding> compressions() {
  static constexpr std::array all{
      Encoding{"gzip", "\x1f\x8b\x08", ".gz", make<GzipDecoder>, make<GzipEncoder>},
      Encoding{"zstd", "\x28\xb5\x2f\xfd", ".zst", make<ZstdDecoder>, make<ZstdEncoder>},
      // pzstd starts with a frame that is to be skipped.
      Encoding{"zstd", "P*M\x18", ".zstd", make<ZstdDecoder>, make<ZstdEncoder>},
  };
  return all;
}

std::span<const Encoding> wide_encodings() {
  static constexpr std::array all{
      Encoding{"UTF-32", "\xff\xfe\0\0"sv, "", make_unicode<32>},
      Encoding{"UTF-32", "\0\0\xfe\xff"sv, "", make_unicode<32>},
      Encoding{"UTF-16", "\xff\xfe", "", make_unicode<16>},
      Encoding{"UTF-16", "\xfe\xff", "", make_unicode<16>},
  };
  return all;
}

const Encoding* compression_of(std::string_view path) {
  for (const Encoding& compression : compressions()) {
    if (ends_in_any_case(path, compression.ending)) return &compression;
  }
  return nullptr;
}

bool has_ending(std::string_view path, std::string_view ending) {
  if (const Encoding* compression = compression_of(path))
    path.remove_suffix(compression->ending.size());
  return ends_in_any_case(path, ending);
}

}  // namespace bitsieve::io
