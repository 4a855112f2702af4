#include "ground/scripts/script_library.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

/* A forgotten text costs only radio time: a vehicle that has flown it is asked for it. */
enum { MOST_OLD_TEXTS = 500 };

struct review_task {
    struct store_work work;
    struct script_library *library; /* Only for the loop. */
    struct script_folders folders;
    json_t *shipped; /* These two are those of the current edition, or NULL. */
    json_t *saved;
    struct script_edition next; /* Stays zeroed if nothing has changed. */
};

static void release_edition(struct script_edition *edition)
{
    json_decref(edition->shipped);
    json_decref(edition->saved);
    json_decref(edition->set);
    json_decref(edition->catalog);
}

static void add_bundles(json_t *catalog, json_t *set)
{
    const char *path;
    json_t *text;

    json_object_foreach (set, path, text) {
        json_t *bundle = bundle_from_set(set, path);
        catalog_add_files(catalog, bundle, NULL);
        json_decref(bundle);
    }
}

/* A new vehicle has only the shipped scripts, and any vehicle may fall back on them. */
static struct script_edition make_edition(json_t *shipped, json_t *saved)
{
    struct script_edition edition = { json_incref(shipped), json_incref(saved),
                                      script_set_overlay(shipped, saved),
                                      .catalog = json_object() };
    const struct script_hash base = catalog_add_files(edition.catalog, shipped, NULL);

    edition.hash = catalog_add_files(edition.catalog, saved, &base);
    catalog_add_files(edition.catalog, NULL, &base);
    add_bundles(edition.catalog, shipped);
    if (json_object_size(saved) > 0) {
        add_bundles(edition.catalog, edition.set);
    }
    return edition;
}

static void prepare_review(struct store_work *work)
{
    struct review_task *task = (struct review_task *)work;

    task->library->is_review_waiting = false;
    task->shipped = json_incref(task->library->current.shipped);
    task->saved = json_incref(task->library->current.saved);
}

static bool read_files(struct store_work *work, struct db *db, struct error *err)
{
    struct review_task *task = (struct review_task *)work;
    json_t *saved = script_set_read(task->folders.own, task->saved);

    (void)db;
    (void)err;
    task->shipped = task->shipped ? task->shipped : script_set_read(task->folders.shipped, NULL);
    if (!json_equal(saved, task->saved)) {
        task->next = make_edition(task->shipped, saved);
    }
    json_decref(saved);
    return true;
}

static void take_edition(struct store_work *work, const struct error *failure)
{
    struct review_task *task = (struct review_task *)work;
    struct script_library *library = task->library;
    const struct script_edition previous = library->current;

    if (failure || !task->next.set) {
        return;
    }
    if (!library->known ||
        json_object_size(library->known) > json_object_size(previous.catalog) + MOST_OLD_TEXTS) {
        json_decref(library->known);
        library->known = json_object();
        json_object_update(library->known, previous.catalog);
    }
    json_object_update(library->known, task->next.catalog);
    library->current = task->next;
    task->next = previous;
}

static void release_review(struct store_work *work)
{
    struct review_task *task = (struct review_task *)work;

    json_decref(task->shipped);
    json_decref(task->saved);
    release_edition(&task->next);
}

void script_library_review(struct script_library *library)
{
    if (!library->is_review_waiting) {
        struct review_task *task = memory_new(1, sizeof *task);
        *task = (struct review_task){
            .work = { .prepare = prepare_review,
                      .run = read_files,
                      .finish = take_edition,
                      .release = release_review },
            .library = library,
            .folders = library->fleet->config->scripts,
        };
        library->is_review_waiting = true;
        store_add_task(library->store, &task->work);
    }
}

void script_library_release(struct script_library *library)
{
    release_edition(&library->current);
    json_decref(library->known);
}

uint32_t script_library_label(const struct script_library *library)
{
    return script_hash_label(&library->current.hash);
}

static bool is_needed(const char *path, const char *protocols)
{
    const char *file = strchr(path, '/');
    char *name = text_format("%.*s", file ? (int)strcspn(file + 1, ".") : 0, file ? file + 1 : "");
    bool is_listed = text_is_listed(name, protocols);

    free(name);
    return script_path_is_of_kind(path, SCRIPT_SENSORS) ||
           (script_path_is_of_kind(path, SCRIPT_PROTOCOLS) && is_listed);
}

static bool have_same_bundles(json_t *set, const json_t *other, const char *protocols)
{
    bool are_same = true;
    const char *path;
    json_t *text;

    json_object_foreach (set, path, text) {
        if (are_same && is_needed(path, protocols)) {
            json_t *bundles[] = { bundle_from_set(set, path), bundle_from_set(other, path) };
            are_same = json_equal(bundles[0], bundles[1]);
            json_decref(bundles[0]);
            json_decref(bundles[1]);
        }
    }
    return are_same;
}

bool script_library_is_enough(const struct script_library *library, uint32_t label,
                              const char *protocols)
{
    struct script_hash hash;

    if (label == script_library_label(library)) {
        return true;
    }
    if (!catalog_find(library->known, label, &hash)) {
        return false;
    }
    json_t *shipped = catalog_base_files(library->known, &hash);
    json_t *saved = catalog_files(library->known, &hash);
    json_t *held = script_set_overlay(shipped, saved);
    /* The second comparison finds a script that has been deleted. */
    bool is_enough = have_same_bundles(library->current.set, held, protocols) &&
                     have_same_bundles(held, library->current.set, protocols);

    json_decref(held);
    json_decref(saved);
    json_decref(shipped);
    return is_enough;
}
