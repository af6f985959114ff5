#include <zlib.h>

#include "binary/binary.h"
#include "binary/cxx_names.h"
#include "formats/inflater.h"
#include "gpu/system_libraries.h"
#include "gpu/toolkits.h"
#include "unit.h"

static uint32_t next_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33);
}

typedef struct {
    Blob blob;
    const char *packed;
    uint64_t bytes_read;
    char *plain;
    Blob *inflated;
} Sample;

static bool read_counting(Blob *blob, uint64_t offset, void *buffer, size_t size, Error *error)
{
    (void)error;
    Sample *sample = (Sample *)blob;
    memcpy(buffer, sample->packed + offset, size);
    sample->bytes_read += size;
    return true;
}

static Sample *deflated_sample(Arena *arena, size_t size)
{
    Sample *sample = ARENA_NEW(arena, Sample);
    sample->plain = arena_bytes(arena, size);
    uint64_t seed = 1;
    for (size_t i = 0; i < size; i++)
        sample->plain[i] = (char)(i < 5000 || i % 97 == 0 ? next_random(&seed) % 100
                                                          : (uint32_t)sample->plain[i - 5000]);
    uLongf packed_size = compressBound(size);
    char *packed = arena_bytes(arena, packed_size);
    const Bytef *plain = (const Bytef *)sample->plain;
    assert_int_equal(compress2((Bytef *)packed, &packed_size, plain, size, 1), Z_OK);
    sample->packed = packed;
    sample->blob = (Blob){.size = packed_size, .read = read_counting};
    /* zlib puts two bytes before the deflate stream, and four after. */
    DeflateStream stream = {2, packed_size - 6, size, (uint32_t)crc32(0, plain, (uInt)size)};
    sample->inflated = inflater_open(arena, &sample->blob, stream);
    return sample;
}

static void assert_reads_right(Arena *arena, Sample *sample, uint64_t offset, size_t size)
{
    Str view;
    Error error;
    assert_true(blob_view(arena, sample->inflated, offset, size, &view, &error));
    assert_true(str_equal(view, (Str){sample->plain + offset, size}));
}

static void inflater_reads_in_any_order(void **state)
{
    Sample *sample = deflated_sample(*state, 5 * MIB);
    uint64_t seed = 2;
    for (int i = 0; i < 100; i++) {
        size_t offset = next_random(&seed) % (5 * MIB);
        size_t size = next_random(&seed) % (i % 10 ? 1000 : 2 * MIB);
        assert_reads_right(*state, sample, offset, SMALLER(size, 5 * MIB - offset));
    }
}

static void inflater_goes_back_without_starting_again(void **state)
{
    Sample *sample = deflated_sample(*state, 20 * MIB);
    assert_reads_right(*state, sample, 20 * MIB - 8, 8);
    assert_reads_right(*state, sample, 15 * MIB + 8, 8);
    assert_reads_right(*state, sample, 100, 8);
    assert_reads_right(*state, sample, 20 * MIB - 8, 8);
    assert_true(sample->bytes_read < sample->blob.size * 5 / 4);
}

static void a_blob_refuses_what_lies_outside(void **state)
{
    Blob *blob = blob_from_memory(*state, STR("abcd"));
    Str view;
    Error error;
    assert_true(blob_view(*state, blob, 4, 0, &view, &error));
    assert_false(blob_view(*state, blob, 2, 3, &view, &error));
    assert_false(blob_view(*state, blob, 2, UINT64_MAX - 1, &view, &error));
}

static void names_are_demangled_alike_for_both_abis(void **state)
{
    const char *old = "_ZN3c105ErrorC2ENS_14SourceLocationESs";
    const char *cxx11 =
        "_ZN3c105ErrorC2ENS_14SourceLocationENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE";
    const char *expected = "c10::Error::Error(c10::SourceLocation, std::string)";
    assert_string_equal(symbol_demangle(*state, old), expected);
    assert_string_equal(symbol_demangle(*state, cxx11), expected);
    assert_int_equal(symbol_string_abi(old), STRING_ABI_OLD);
    assert_int_equal(symbol_string_abi(cxx11), STRING_ABI_CXX11);
    assert_string_equal(symbol_demangle(*state, "iJIT_NotifyEvent"), "iJIT_NotifyEvent");
    assert_string_equal(symbol_demangle(*state, "_ZN3c1"), "_ZN3c1");
}

static void a_name_that_doubles_itself_is_cut_short(void **state)
{
    Text name = {.arena = *state};
    text_add(&name, "_Z1f1AIiiE");
    for (const char *c = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *c; c++)
        text_printf(&name, "S_IS%c_S%c_E", *c, *c);
    Str demangled = str_from(symbol_demangle(*state, text_string(&name)));
    assert_true(str_starts_with(demangled, "f(A<int, int>, A<A<int, int>, A<int, int>>"));
    assert_true(demangled.len <= 4 * KIB);
}

static void runtime_names_are_told_from_others(void **state)
{
    (void)state;
    assert_true(symbol_is_third_party_cxx("_ZNK2at6Tensor4itemEv"));
    assert_true(symbol_is_third_party_cxx("_ZTVN5torch8autograd4NodeE"));
    assert_false(symbol_is_third_party_cxx("_ZNSt6thread4joinEv"));
    assert_false(symbol_is_third_party_cxx("_ZTVN10__cxxabiv117__class_type_infoE"));
    assert_false(symbol_is_third_party_cxx("_Znwm"));
    assert_true(library_group_might_define(library_group_find("libcuda.so.1"), "cuInit"));
    assert_false(library_group_might_define(library_group_find("libc.so.6"), "ncclCommResume"));
    assert_null(library_group_find("libmpi.so.40"));
}

static void library_names_are_recognized(void **state)
{
    (void)state;
    assert_true(is_library_name("a.so.d/_C.cpython-312-x86_64-linux-gnu.so"));
    assert_true(is_library_name("libnccl.so.2.30"));
    assert_false(is_library_name("libstdc++.so.6-gdb.py"));
}

static void ptx_versions_give_cuda_releases(void **state)
{
    assert_string_equal(dotted_format(*state, cuda_of_ptx_version(DOTTED(8, 8))), "12.9");
    assert_false(dotted_known(cuda_of_ptx_version((Dotted){0})));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(inflater_reads_in_any_order),
        UNIT_TEST(inflater_goes_back_without_starting_again),
        UNIT_TEST(a_blob_refuses_what_lies_outside),
        UNIT_TEST(names_are_demangled_alike_for_both_abis),
        UNIT_TEST(a_name_that_doubles_itself_is_cut_short),
        UNIT_TEST(runtime_names_are_told_from_others),
        UNIT_TEST(library_names_are_recognized),
        UNIT_TEST(ptx_versions_give_cuda_releases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
