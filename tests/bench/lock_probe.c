/* lock_probe FLEET_DB: takes the lock that a commit needs, fifty times a second. For each byte on
 * its standard input, it prints the longest wait in milliseconds since the previous byte. */
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/config/options.h"
#include "sql/db/db.h"

enum { PERIOD_MS = 20, LOCK_TIMEOUT_MS = 60000 };

static bool probe(struct db *db, struct error *err)
{
    int64_t longest_us = 0;
    char byte;

    db_set_lock_timeout(db, LOCK_TIMEOUT_MS);
    for (;;) {
        int64_t start_us = monotonic_us();
        if (!db_begin_exclusive(db, err) || !db_end(db, true, err)) {
            return false;
        }
        int64_t waited_us = monotonic_us() - start_us;
        longest_us = waited_us > longest_us ? waited_us : longest_us;
        if (poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, PERIOD_MS) > 0) {
            if (read(STDIN_FILENO, &byte, 1) != 1) {
                return true;
            }
            printf("%.1f\n", (double)longest_us / 1000);
            fflush(stdout);
            longest_us = 0;
        }
    }
}

int main(int argc, char **argv)
{
    struct error err;

    if (argc != 2) {
        options_refuse("lock_probe", "expected FLEET_DB");
    }
    struct db *db = db_open_fleet(argv[1], &err);
    bool ok = db && probe(db, &err);

    db_close(db);
    return program_status(ok, &err);
}
