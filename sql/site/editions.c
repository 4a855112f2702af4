#include "sql/site/editions.h"

#include "sql/db/query.h"
#include "sql/db/slices.h"

enum { STEP_ROWS = 250 };

struct draft_job {
    struct db *db;
    int64_t draft;
};

bool editions_edit_current(struct db *db, int64_t *edition, struct error *err)
{
    return db_select_integer(db,
                             "UPDATE site SET oldest_draft = last_edition + 1 RETURNING edition",
                             NULL, edition, err);
}

bool editions_begin_draft(struct db *db, int64_t *draft, struct error *err)
{
    bool ok = db_select_integer(
        db, "UPDATE site SET last_edition = last_edition + 1 RETURNING last_edition", NULL, draft,
        err);

    /* If the commit has failed, the number will go to somebody else's draft. */
    *draft = ok ? *draft : 0;
    return ok;
}

bool editions_check_draft(struct db *db, int64_t draft, struct error *err)
{
    int64_t oldest = 0;

    return db_select_integer(db, "SELECT oldest_draft FROM site", NULL, &oldest, err) &&
           (draft >= oldest ||
            FAIL(err, ERROR_CONFLICT, "site_changed",
                 "somebody else changed the site's points meanwhile, so nothing was stored; "
                 "try again"));
}

static bool copy_step(void *context, bool *is_done, struct error *err)
{
    const struct draft_job *job = context;
    bool ok = editions_check_draft(job->db, job->draft, err) &&
              db_execute(job->db,
                         "INSERT INTO edition_point SELECT ?1, * FROM point WHERE id > coalesce("
                         " (SELECT max(id) FROM edition_point WHERE edition = ?1), 0)"
                         " ORDER BY id LIMIT ?2",
                         DB_VALUES(db_integer(job->draft), db_integer(STEP_ROWS)), err);

    *is_done = db_changes(job->db) < STEP_ROWS;
    return ok;
}

bool editions_fill_draft(struct db *db, int64_t draft, struct error *err)
{
    struct draft_job job = { db, draft };

    return db_write_in_slices(db, &(struct sliced_job){ .step = copy_step, .context = &job }, err);
}

bool editions_publish(struct db *db, int64_t draft, struct error *err)
{
    return db_execute(db, "UPDATE site SET edition = ?, oldest_draft = last_edition + 1",
                      DB_VALUES(db_integer(draft)), err);
}

/* Each part searches a range of the primary key, so the current edition is never read through. */
static const char FIND_UNUSED[] =
    "SELECT unused.edition FROM site CROSS JOIN edition_point AS unused"
    "   WHERE unused.edition < site.edition"
    " UNION ALL SELECT unused.edition FROM site CROSS JOIN edition_point AS unused"
    "   WHERE unused.edition > site.edition AND unused.edition < oldest_draft"
    " UNION ALL SELECT unused.edition FROM site CROSS JOIN edition_point AS unused"
    "   WHERE unused.edition = ?1 AND site.edition <> ?1 LIMIT 1";

static bool sweep_step(void *context, bool *is_done, struct error *err)
{
    const struct draft_job *job = context;
    struct db_rows rows = db_query(job->db, FIND_UNUSED, DB_VALUES(db_integer(job->draft)));

    *is_done = !db_next(&rows);

    int64_t edition = *is_done ? 0 : db_integer_at(&rows, 0);
    return db_finish(&rows, err) &&
           (*is_done ||
            db_execute(job->db,
                       "DELETE FROM edition_point WHERE edition = ?1 AND id IN"
                       " (SELECT id FROM edition_point WHERE edition = ?1 ORDER BY id LIMIT ?2)",
                       DB_VALUES(db_integer(edition), db_integer(STEP_ROWS)), err));
}

void editions_sweep(struct db *db, int64_t draft)
{
    struct draft_job job = { db, draft };
    struct error err;

    db_write_in_slices(db, &(struct sliced_job){ .step = sweep_step, .context = &job }, &err);
}
