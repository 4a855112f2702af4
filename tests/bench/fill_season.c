/* fill_season DIR MISSIONS: makes the data folder that tests/support/season.h describes. MISSIONS
 * is a multiple of 10, and 100000 is a season. */
#include <stdlib.h>

#include "core/config/data_folder.h"
#include "core/config/options.h"
#include "tests/support/season.h"

int main(int argc, char **argv)
{
    struct error err;

    if (argc != 3) {
        options_refuse("fill_season", "expected DIR MISSIONS");
    }
    struct db *fleet = data_folder_enter(argv[1], &err) ? db_open_fleet(DATA_FLEET_DB, &err) : NULL;
    struct db *telemetry = fleet ? db_open_telemetry_to_write(DATA_TELEMETRY_DB, &err) : NULL;
    bool ok = telemetry && season_fill(fleet, telemetry, strtol(argv[2], NULL, 10), &err);

    db_close(telemetry);
    db_close(fleet);
    return program_status(ok, &err);
}
