/* Chooses the text of a model for each estimate, as core/script/choice.h describes. It remembers
 * which texts have failed, and keeps each model's last good text in the data folder. */
#pragma once

#include "core/script/choice.h"

struct model_choice {
    char wanted[SCRIPT_MAX_NAME + 1]; /* the model that was asked for */
    char name[SCRIPT_MAX_NAME + 1];   /* the model that runs */
    json_t *bundle;
    enum script_source source;
    bool is_shipped;
    bool has_failed;      /* even this text has failed, and there is no other */
    struct error failure; /* why the wanted file does not run; its code is "" if it does */
};

struct models;

/* Borrows the name of the model that runs unless a question names another. */
struct models *models_open(const char *usual_name);
void models_close(struct models *models);

/* `name` is NULL for the usual model. With `may_retry`, a text that failed long enough ago gets
 * another chance. Fails if a named model does not exist. Release the choice even then. */
bool models_choose(struct models *models, const char *name, bool may_retry,
                   struct model_choice *choice, struct error *err);
bool model_choice_equals(const struct model_choice *a, const struct model_choice *b);
struct model_choice model_choice_copy(const struct model_choice *choice);
void model_choice_release(struct model_choice *choice);

void models_note_success(struct models *models, const struct model_choice *choice);

/* `spent_ms` is how long the failed run took. */
void models_note_failure(struct models *models, const struct model_choice *choice,
                         const char *message, int64_t spent_ms);

bool models_is_usual(const struct models *models, const struct model_choice *choice);

/* Fails if the usual model's file cannot be read, or has failed when it last ran. */
bool models_check_usual(struct models *models, struct error *err);
