/* The vehicle's black box file. */
#include <sys/stat.h>
#include <unistd.h>

#include "core/blackbox/format.h"
#include "core/blackbox/reader.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"
#include "vehicle/blackbox/writer.h"

#define FIRST_BOX BLACKBOX_FOLDER "/000001.db"

enum { MOST_BYTES = 200000, ENTRIES_A_BATCH = 100, BATCHES = 16, POLL_US = 10000 };

static struct blackbox_summary wait_for_entry(int64_t time_ms)
{
    struct blackbox_summary summary = { 0 };
    struct error err;

    while (!blackbox_summarise(FIRST_BOX, &summary, &err) || summary.last_ms < time_ms) {
        usleep(POLL_US);
    }
    return summary;
}

TEST(a_full_black_box_drops_its_oldest_entries)
{
    const struct scratch scratch = scratch_new();
    char text[150] = "";
    struct stat status;
    int64_t time_ms = 0;

    assert_int_equal(chdir(scratch.folder), 0);
    memset(text, 'x', sizeof text - 1);

    struct blackbox *box = blackbox_open((struct blackbox_config){ 1, MOST_BYTES, true });
    while (time_ms < (int64_t)ENTRIES_A_BATCH * BATCHES) {
        blackbox_note(box, "log", ++time_ms, text);
        if (time_ms % ENTRIES_A_BATCH == 0) {
            wait_for_entry(time_ms);
        }
    }
    blackbox_close(box);
    assert_in_range(wait_for_entry(time_ms).first_ms, 2, time_ms / 2);
    assert_int_equal(stat(FIRST_BOX, &status), 0);
    assert_in_range(status.st_size, MOST_BYTES / 2, MOST_BYTES);
    scratch_remove(&scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_black_box_drops_its_oldest_entries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
