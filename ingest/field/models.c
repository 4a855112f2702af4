#include "ingest/field/models.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/settings/settings.h"

/* A failure may be due to the readings of the moment, so a failed text is tried again. The pause
 * grows with the cost of the failure: an endless model takes a hundredth of the time at most. */
enum { PAUSE_PER_MS_SPENT = 100, LEAST_PAUSE_MS = 1000, LONGEST_PAUSE_MS = 600000 };

enum { MAX_KEPT_BYTES = 64 << 20 };

/* What has gone wrong since a model's file last changed or worked. */
struct trouble {
    char name[SCRIPT_MAX_NAME + 1];
    json_t *file;   /* the file's bundle; NULL if it cannot be read */
    json_t *failed; /* a list of bundles */
    struct error failure;
    int64_t retry_ms;
};

struct models {
    const char *usual_name;
    char *shipped;
    struct script_folders folders;
    json_t *last_good; /* bundles by name */
    struct trouble *troubles;
    size_t trouble_count;
    size_t trouble_capacity;
};

static json_t *read_last_good(void)
{
    struct buffer text = { 0 };
    struct error err;
    json_t *bundles = file_read(DATA_LAST_MODELS, MAX_KEPT_BYTES, &text, &err)
                          ? json_from_text(text.data, text.length, &err)
                          : NULL;

    buffer_free(&text);
    bundles = json_keep_if(json_is_object(bundles), bundles);
    return bundles ? bundles : json_object();
}

struct models *models_open(const char *usual_name)
{
    struct models *models = memory_new(1, sizeof *models);

    models->usual_name = usual_name;
    models->shipped = file_beside_program(SHIPPED_FOLDER "/lua");
    models->folders = (struct script_folders){ .own = DATA_LUA, .shipped = models->shipped };
    models->last_good = read_last_good();
    return models;
}

static struct trouble *find_trouble(const struct models *models, const char *name)
{
    for (size_t i = 0; i < models->trouble_count; i++) {
        if (strcmp(models->troubles[i].name, name) == 0) {
            return &models->troubles[i];
        }
    }
    return NULL;
}

static void remove_trouble(struct models *models, struct trouble *trouble)
{
    json_decref(trouble->file);
    json_decref(trouble->failed);
    *trouble = models->troubles[--models->trouble_count];
}

void models_close(struct models *models)
{
    while (models->trouble_count > 0) {
        remove_trouble(models, models->troubles);
    }
    free(models->troubles);
    json_decref(models->last_good);
    free(models->shipped);
    free(models);
}

/* Takes over `file`. */
static struct trouble *add_trouble(struct models *models, const char *name, json_t *file)
{
    models->troubles = memory_grow(models->troubles, &models->trouble_capacity,
                                   models->trouble_count + 1, sizeof *models->troubles);

    struct trouble *trouble = &models->troubles[models->trouble_count++];
    *trouble = (struct trouble){ .file = file, .failed = json_array() };
    text_copy(trouble->name, sizeof trouble->name, name);
    return trouble;
}

/* A message is logged only when it is news. */
static void explain(struct trouble *trouble, const char *message)
{
    if (strcmp(trouble->failure.message, message) != 0) {
        log_warning("the model %s failed: %s", trouble->name, message);
    }
    error_set(&trouble->failure, ERROR_UNAVAILABLE, "model_failed", "%s", message);
}

/* Returns the trouble with the model's file as it is now, or NULL. An edit starts afresh. */
static struct trouble *review(struct models *models, const char *name)
{
    struct trouble *trouble = find_trouble(models, name);
    struct error why;
    json_t *file = bundle_read(&models->folders, SCRIPT_MODELS, name, &why);

    if (trouble && file != trouble->file && !json_equal(file, trouble->file)) {
        remove_trouble(models, trouble);
        trouble = NULL;
    }
    if (!file) {
        trouble = trouble ? trouble : add_trouble(models, name, NULL);
        explain(trouble, why.message);
    }
    json_decref(file);
    return trouble;
}

static json_t *read_earlier(void *context, const char *name, const json_t *current)
{
    const struct models *models = context;
    json_t *bundle = json_object_get(models->last_good, name);

    (void)current;
    return bundle_is_valid(bundle) ? json_incref(bundle) : NULL;
}

static bool check_exists(const struct models *models, const char *name, struct error *err)
{
    struct buffer text = { 0 };
    bool exists = script_read(&models->folders, SCRIPT_MODELS, name, &text, err) ||
                  err->kind != ERROR_NOT_FOUND;

    buffer_free(&text);
    return exists;
}

bool models_choose(struct models *models, const char *name, bool may_retry,
                   struct model_choice *choice, struct error *err)
{
    *choice = (struct model_choice){ 0 };
    if (name && !check_exists(models, name, err)) {
        return false;
    }
    name = name ? name : models->usual_name;

    const struct trouble *trouble = review(models, name);
    bool is_retry = trouble && may_retry && monotonic_ms() >= trouble->retry_ms;
    const json_t *failed = trouble && !is_retry ? trouble->failed : NULL;
    struct script_choice chosen = script_choose(&(struct script_candidates){
        &models->folders, SCRIPT_MODELS, name, FIELD_DEFAULT_MODEL, failed, read_earlier, models });

    choice->bundle = chosen.bundle;
    choice->source = chosen.source;
    choice->is_shipped = chosen.source == SCRIPT_SHIPPED_DEFAULT ||
                         (chosen.source == SCRIPT_CURRENT_FILE &&
                          !script_is_own(&models->folders, SCRIPT_MODELS, name));
    choice->has_failed = script_has_failed(failed, chosen.bundle);
    text_copy(choice->wanted, sizeof choice->wanted, name);
    text_copy(choice->name, sizeof choice->name,
              chosen.source == SCRIPT_SHIPPED_DEFAULT ? FIELD_DEFAULT_MODEL : name);
    if (trouble && !json_equal(chosen.bundle, trouble->file)) {
        choice->failure = trouble->failure;
    }
    return chosen.bundle || FAIL(err, ERROR_INTERNAL, "model_failed",
                                 "the shipped model " FIELD_DEFAULT_MODEL " cannot be read");
}

bool model_choice_equals(const struct model_choice *a, const struct model_choice *b)
{
    return json_equal(a->bundle, b->bundle) && strcmp(a->failure.message, b->failure.message) == 0;
}

struct model_choice model_choice_copy(const struct model_choice *choice)
{
    json_incref(choice->bundle);
    return *choice;
}

void model_choice_release(struct model_choice *choice)
{
    json_decref(choice->bundle);
    *choice = (struct model_choice){ 0 };
}

static void keep_as_last_good(struct models *models, const struct model_choice *choice)
{
    struct error err;

    if (json_equal(json_object_get(models->last_good, choice->name), choice->bundle)) {
        return;
    }
    json_object_set(models->last_good, choice->name, choice->bundle);

    char *text = json_to_text(models->last_good);
    if (!file_replace(DATA_LAST_MODELS, text, &err)) {
        log_warning("%s", err.message);
    }
    free(text);
}

void models_note_success(struct models *models, const struct model_choice *choice)
{
    struct trouble *trouble = find_trouble(models, choice->wanted);

    if (trouble && json_equal(choice->bundle, trouble->file)) {
        log_info("the model %s works again", choice->wanted);
        remove_trouble(models, trouble);
    }
    if (choice->source == SCRIPT_CURRENT_FILE) {
        keep_as_last_good(models, choice);
    }
}

void models_note_failure(struct models *models, const struct model_choice *choice,
                         const char *message, int64_t spent_ms)
{
    struct trouble *trouble = find_trouble(models, choice->wanted);
    int64_t pause_ms = PAUSE_PER_MS_SPENT * spent_ms;

    /* If the file has been edited meanwhile, the next review drops this trouble. */
    trouble = trouble ? trouble : add_trouble(models, choice->wanted, json_incref(choice->bundle));
    if (!script_has_failed(trouble->failed, choice->bundle)) {
        json_array_append(trouble->failed, choice->bundle);
    }
    if (json_equal(choice->bundle, trouble->file)) {
        explain(trouble, message);
    }
    pause_ms = pause_ms < LEAST_PAUSE_MS ? LEAST_PAUSE_MS : pause_ms;
    pause_ms = pause_ms > LONGEST_PAUSE_MS ? LONGEST_PAUSE_MS : pause_ms;
    if (monotonic_ms() + pause_ms > trouble->retry_ms) {
        trouble->retry_ms = monotonic_ms() + pause_ms;
    }
}

bool models_is_usual(const struct models *models, const struct model_choice *choice)
{
    return strcmp(choice->wanted, models->usual_name) == 0;
}

bool models_check_usual(struct models *models, struct error *err)
{
    const struct trouble *trouble = review(models, models->usual_name);

    return !trouble || FAIL(err, ERROR_UNAVAILABLE, "model_failed", "the model %s failed: %s",
                            trouble->name, trouble->failure.message);
}
