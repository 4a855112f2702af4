#include "sql/site/lift.h"

#include "sql/db/query.h"

bool lift_load(struct db *db, int32_t *lift_m, struct error *err)
{
    int64_t stored_m = 0;
    bool ok = db_select_integer(db, "SELECT lift FROM site", NULL, &stored_m, err);

    *lift_m = (int32_t)stored_m;
    return ok;
}

bool lift_store(struct db *db, int32_t lift_m, struct error *err)
{
    return db_execute(db, "UPDATE site SET lift = ?", DB_VALUES(db_integer(lift_m)), err);
}
