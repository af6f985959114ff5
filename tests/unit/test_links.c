#include "unit.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/file_change.h"
#include "os/path.h"

static nlink_t names_of(const char *path)
{
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status.st_nlink;
}

static void a_right_link_stays_and_a_wrong_one_is_replaced(void **state)
{
    const char *folder;
    Error error;
    assert_true(folder_create_scratch(*state, "/tmp", &folder, &error));
    const char *path = path_join(*state, folder, "libx.so");
    assert_true(link_create("libx.so.12", path, &error));
    /* A second name tells this link from a new one, which may get the same inode. */
    assert_int_equal(linkat(AT_FDCWD, path, AT_FDCWD, path_join(*state, folder, "first"), 0), 0);

    assert_true(link_create("libx.so.12", path, &error));
    assert_int_equal(names_of(path), 2);

    assert_true(link_create("libx.so.1", path, &error));
    assert_int_equal(names_of(path), 1);
    char target[16] = {0};
    assert_true(readlink(path, target, sizeof target - 1) > 0);
    assert_string_equal(target, "libx.so.1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_right_link_stays_and_a_wrong_one_is_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
