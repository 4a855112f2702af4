#include "ingest/field/estimator.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "core/base/job_thread.h"
#include "core/base/memory.h"
#include "core/field/source.h"
#include "core/script/process.h"
#include "ingest/field/report.h"

enum { MAX_TASKS = 64 };

/* A model that is only being tried has a child of its own, so it never delays the usual model. */
enum { USUAL_CHILDREN = 2, CHILDREN = USUAL_CHILDREN + 1 };
_Static_assert(CHILDREN + 1 == ESTIMATOR_DESCRIPTORS, "one for each child, and the thread's");

enum { NICENESS = 5, BACKGROUND_NICENESS = 10 };

/* The file, its last good text and the shipped model, and one more in case of an edit meanwhile. */
enum { MAX_FAILURES = 4 };

/* While nothing new is known, an estimate of the present serves for a second of mission time. */
enum { PRESENT_LIFE_MS = 1000, LEAST_LIFE_MS = 100, PAST_LIFE_MS = 30000 };

/* The thread rests for as long as its last load took, so that a crowd's questions are merged. */
enum { LONGEST_REST_US = 250000 };

enum { IDLE_US = 1000000 };

enum stage { STAGE_WAITING, STAGE_NEEDS_CHILD, STAGE_LOADING, STAGE_RUNNING };

struct task {
    struct job job;
    struct estimator *estimator;
    struct question question;
    struct asker asker;
    enum stage stage;
    uint64_t number;   /* in order of arrival */
    uint64_t last_met; /* Questions up to this number arrived before the load began. */
    int failure_count;
    struct error last_failure;
    struct model_choice model;
    int64_t loaded_ms; /* when the load began, by the monotonic clock */
    int64_t now_ms;

    /* While the task is loading, these belong to the thread. */
    bool is_cached; /* the cache has an answer for `revision`; the load clears it if that is old */
    int64_t revision;
    bool is_loaded;
    struct error load_failure;
    struct inputs inputs;
    int64_t load_us;

    struct answer answer; /* all but the body, once the inputs are loaded */
};

struct model_run {
    struct script_process process;
    struct task *task;
    int64_t started_ms;
};

struct estimator {
    const struct clock *clock;
    struct models *models;
    struct job_thread *thread;
    struct input_source source; /* the thread's */
    struct cache cache;
    struct task *tasks[MAX_TASKS]; /* in order of arrival */
    size_t task_count;
    uint64_t arrivals;
    struct model_run runs[CHILDREN];
    /* One load at a time, so that the thread is idle and holds no lock whenever we fork. */
    bool is_loading;
    int64_t rested_us;
    bool is_closing;
    int64_t computed_count;
    int64_t reused_count;
    int64_t failed_count;
};

struct estimator *estimator_open(const struct clock *clock, struct models *models,
                                 struct error *err)
{
    struct job_thread *thread = job_thread_start(err);

    if (!thread) {
        return NULL;
    }
    struct estimator *estimator = memory_new(1, sizeof *estimator);
    estimator->clock = clock;
    estimator->models = models;
    estimator->thread = thread;
    for (size_t i = 0; i < CHILDREN; i++) {
        estimator->runs[i].process = SCRIPT_PROCESS_IDLE;
    }
    return estimator;
}

static void remove_task(struct estimator *estimator, struct task *task)
{
    size_t kept = 0;

    for (size_t i = 0; i < estimator->task_count; i++) {
        if (estimator->tasks[i] != task) {
            estimator->tasks[kept++] = estimator->tasks[i];
        }
    }
    estimator->task_count = kept;
    question_release(&task->question);
    model_choice_release(&task->model);
    inputs_release(&task->inputs);
    free(task);
}

void estimator_close(struct estimator *estimator)
{
    if (!estimator) {
        return;
    }
    estimator->is_closing = true;
    job_thread_stop(estimator->thread);
    for (size_t i = 0; i < CHILDREN; i++) {
        script_process_end(&estimator->runs[i].process);
    }
    while (estimator->task_count > 0) {
        remove_task(estimator, estimator->tasks[0]);
    }
    cache_expire(&estimator->cache, INT64_MAX);
    input_source_close(&estimator->source);
    free(estimator);
}

void estimator_ask(struct estimator *estimator, struct question *question,
                   const struct asker *asker)
{
    struct error err;

    if (estimator->task_count == MAX_TASKS) {
        error_set(&err, ERROR_UNAVAILABLE, "field_busy",
                  "%d estimates are already waiting; try again later", MAX_TASKS);
        estimator->failed_count++;
        asker->tell(asker, NULL, &err);
        question_release(question);
        return;
    }
    struct task *task = memory_new(1, sizeof *task);
    task->estimator = estimator;
    task->question = *question;
    task->asker = *asker;
    task->number = ++estimator->arrivals;
    estimator->tasks[estimator->task_count++] = task;
}

static bool is_waiting(const struct task *task)
{
    return task->stage == STAGE_WAITING || task->stage == STAGE_NEEDS_CHILD;
}

static bool is_same_question(const struct task *a, const struct task *b)
{
    return json_equal(a->question.arguments, b->question.arguments);
}

static void finish_alone(struct task *task, const struct answer *answer, const struct error *err)
{
    task->estimator->failed_count += !answer;
    task->asker.tell(&task->asker, answer, err);
    remove_task(task->estimator, task);
}

/* The same question gets the same answer, unless it came after the load began. A reading may have
 * been stored in between. */
static void finish(struct task *task, const struct answer *answer, const struct error *err)
{
    struct estimator *estimator = task->estimator;

    for (size_t i = estimator->task_count; i-- > 0;) {
        struct task *other = estimator->tasks[i];
        if (other != task && is_waiting(other) && other->number <= task->last_met &&
            is_same_question(other, task)) {
            estimator->reused_count += answer != NULL;
            finish_alone(other, answer, err);
        }
    }
    finish_alone(task, answer, err);
}

/* Policies ask after every leg of every vehicle, so their answer serves even after new readings. */
static bool outlasts_readings(const struct question *question, const struct answer *answer)
{
    return question->form == FORM_PLACES && !answer->is_stale;
}

static int64_t answer_life_ms(const struct task *task)
{
    double rate = task->estimator->clock->rate;

    if (outlasts_readings(&task->question, &task->answer)) {
        return (int64_t)(FIELD_SOURCE_AGE_MS / rate);
    }
    return task->question.is_past ? PAST_LIFE_MS
                                  : (int64_t)fmax(PRESENT_LIFE_MS / rate, LEAST_LIFE_MS);
}

static void finish_with_body(struct task *task, char *body)
{
    struct estimator *estimator = task->estimator;
    struct cache_entry entry = { task->question.arguments, task->model, task->revision,
                                 task->loaded_ms + answer_life_ms(task), .answer = task->answer };

    entry.answer.body = body;
    cache_add(&estimator->cache, &entry);
    finish(task, &entry.answer, NULL);
}

/* What a child writes before the body. */
struct outcome {
    enum report_result result;
    struct error error;
};

static void report_in_child(const void *context, struct buffer *output)
{
    const struct task *task = context;
    struct outcome outcome = { 0 };

    setpriority(PRIO_PROCESS, 0, task->asker.is_background ? BACKGROUND_NICENESS : NICENESS);
    buffer_append(output, &outcome, sizeof outcome);
    outcome.result =
        field_report_write(&task->question, &task->inputs, &task->model, output, &outcome.error);
    memcpy(output->data, &outcome, sizeof outcome);
}

/* Returns the index of a run that the task may use, or CHILDREN. */
static size_t find_free_run(const struct estimator *estimator, const struct task *task)
{
    bool is_usual = models_is_usual(estimator->models, &task->model);

    for (size_t i = 0; i < CHILDREN; i++) {
        if (!estimator->runs[i].task && (i < USUAL_CHILDREN) == is_usual) {
            return i;
        }
    }
    return CHILDREN;
}

/* Without a free child, the task is loaded again later, so that waiting tasks hold no memory. */
static void start_model(struct estimator *estimator, struct task *task)
{
    size_t index = find_free_run(estimator, task);
    struct error err;

    if (index == CHILDREN) {
        task->stage = STAGE_NEEDS_CHILD;
    } else if (script_process_start(&estimator->runs[index].process, report_in_child, task,
                                    "the model", monotonic_ms(), &err)) {
        estimator->runs[index].task = task;
        estimator->runs[index].started_ms = monotonic_ms();
        task->stage = STAGE_RUNNING;
    } else {
        finish(task, NULL, &err);
        return;
    }
    inputs_release(&task->inputs);
}

/* No script runs if there are no readings, so no child is needed. */
static void report_at_once(struct task *task)
{
    struct buffer body = { 0 };
    struct error err;

    if (field_report_write(&task->question, &task->inputs, &task->model, &body, &err) ==
        REPORT_WRITTEN) {
        finish_with_body(task, body.data);
    } else {
        finish(task, NULL, &err);
    }
    buffer_free(&body);
}

static void run_load(struct job *job)
{
    struct task *task = (struct task *)job;
    struct input_source *source = &task->estimator->source;
    int64_t start_us = monotonic_us();
    int64_t cached_revision = task->revision;

    task->is_loaded = inputs_revision(source, &task->revision, &task->load_failure);
    task->is_cached &= task->revision == cached_revision;
    if (task->is_loaded && !task->is_cached) {
        task->is_loaded =
            inputs_load(source, &task->question, task->now_ms, &task->inputs, &task->load_failure);
    }
    task->load_us = monotonic_us() - start_us;
}

static void use_inputs(struct estimator *estimator, struct task *task)
{
    struct cache_entry *entry = cache_find(&estimator->cache, &task->question, &task->model);
    const struct inputs *inputs = &task->inputs;

    task->answer = (struct answer){ .is_stale = inputs->is_stale, .digest = inputs->digest };
    if (entry && (task->is_cached || entry->answer.digest == inputs->digest)) {
        entry->revision = task->revision;
        estimator->reused_count += !task->asker.is_background;
        finish(task, &entry->answer, NULL);
    } else if (task->is_cached) {
        task->stage = STAGE_WAITING; /* Another answer has taken the entry's place meanwhile. */
    } else if (inputs->is_stale && inputs->digest == task->asker.known_digest) {
        finish_alone(task, &task->answer, NULL);
    } else if (inputs->loaded.readings.count == 0) {
        report_at_once(task);
    } else {
        start_model(estimator, task);
    }
}

static void finish_load(struct job *job)
{
    struct task *task = (struct task *)job;
    struct estimator *estimator = task->estimator;

    estimator->is_loading = false;
    estimator->rested_us =
        monotonic_us() + (task->load_us < LONGEST_REST_US ? task->load_us : LONGEST_REST_US);
    if (estimator->is_closing) {
        return;
    }
    if (task->is_loaded) {
        use_inputs(estimator, task);
    } else {
        finish(task, NULL, &task->load_failure);
    }
}

static bool choose_model(struct estimator *estimator, struct task *task, struct error *err)
{
    model_choice_release(&task->model);
    if (!models_choose(estimator->models, task->question.model, task->failure_count == 0,
                       &task->model, err)) {
        return false;
    }
    bool is_hopeless =
        (task->failure_count > 0 && task->model.has_failed) || task->failure_count >= MAX_FAILURES;
    return !is_hopeless || FAIL(err, ERROR_UNAVAILABLE, "model_failed", "no model works: %s",
                                task->last_failure.message);
}

static void start_load(struct estimator *estimator, struct task *task)
{
    const struct job_runner runner = job_thread_runner(estimator->thread);
    struct error err;

    task->last_met = estimator->arrivals;
    if (task->asker.ticket.server && !ipc_is_waiting(task->asker.ticket)) {
        remove_task(estimator, task);
        return;
    }
    if (!choose_model(estimator, task, &err)) {
        finish(task, NULL, &err);
        return;
    }
    const struct cache_entry *entry = cache_find(&estimator->cache, &task->question, &task->model);
    if (entry && outlasts_readings(&task->question, &entry->answer)) {
        estimator->reused_count++;
        finish(task, &entry->answer, NULL);
        return;
    }
    task->is_cached = entry != NULL;
    task->revision = entry ? entry->revision : 0;
    task->loaded_ms = monotonic_ms();
    task->now_ms = clock_now_ms(estimator->clock);
    task->stage = STAGE_LOADING;
    task->job = (struct job){ .run = run_load, .finish = finish_load };
    estimator->is_loading = true;
    job_submit(&runner, &task->job);
}

/* A task waits for an earlier task that has the same question, whose answer may serve it too. */
static bool is_ready(const struct estimator *estimator, size_t index)
{
    const struct task *task = estimator->tasks[index];

    if (!is_waiting(task) ||
        (task->stage == STAGE_NEEDS_CHILD && find_free_run(estimator, task) == CHILDREN)) {
        return false;
    }
    for (size_t i = 0; i < index; i++) {
        if (is_same_question(estimator->tasks[i], task)) {
            return false;
        }
    }
    return true;
}

static struct task *next_to_load(const struct estimator *estimator)
{
    for (size_t i = 0; i < estimator->task_count && !estimator->is_loading; i++) {
        if (is_ready(estimator, i)) {
            return estimator->tasks[i];
        }
    }
    return NULL;
}

/* The task goes back to waiting, and then gets the next text of the fallback. */
static void take_model_failure(struct estimator *estimator, const struct model_run *run,
                               const struct error *failure)
{
    struct task *task = run->task;

    models_note_failure(estimator->models, &task->model, failure->message,
                        monotonic_ms() - run->started_ms);
    task->last_failure = *failure;
    task->failure_count++;
    task->stage = STAGE_WAITING;
}

static void take_answer(struct estimator *estimator, const struct model_run *run)
{
    struct outcome outcome;

    memcpy(&outcome, run->process.answer.data, sizeof outcome);
    if (outcome.result == REPORT_WRITTEN) {
        estimator->computed_count++;
        models_note_success(estimator->models, &run->task->model);
        finish_with_body(run->task, run->process.answer.data + sizeof outcome);
    } else if (outcome.result == REPORT_MODEL_FAILED) {
        take_model_failure(estimator, run, &outcome.error);
    } else {
        finish(run->task, NULL, &outcome.error);
    }
}

static void collect(struct estimator *estimator, struct model_run *run)
{
    enum script_progress progress = script_process_collect(&run->process, monotonic_ms());
    struct error err;

    if (progress == SCRIPT_RUNNING) {
        return;
    }
    if (progress == SCRIPT_ANSWERED) {
        take_answer(estimator, run);
    } else if (progress == SCRIPT_LATE && run->task->model.is_shipped) {
        error_set(&err, ERROR_UNAVAILABLE, "field_busy",
                  "the machine is too busy to make an estimate within %d s",
                  SCRIPT_PROCESS_LIMIT_MS / 1000);
        finish(run->task, NULL, &err);
    } else {
        script_process_explain(progress, run->task->model.name, &err);
        take_model_failure(estimator, run, &err);
    }
    script_process_end(&run->process);
    run->task = NULL;
}

int64_t estimator_watch(const struct estimator *estimator,
                        struct pollfd watched[ESTIMATOR_DESCRIPTORS])
{
    for (size_t i = 0; i < CHILDREN; i++) {
        watched[i] = (struct pollfd){ estimator->runs[i].process.fd, POLLIN, 0 };
    }
    watched[CHILDREN] = (struct pollfd){ job_thread_fd(estimator->thread), POLLIN, 0 };
    return next_to_load(estimator) ? estimator->rested_us - monotonic_us() : IDLE_US;
}

void estimator_step(struct estimator *estimator)
{
    job_thread_collect(estimator->thread);
    for (size_t i = 0; i < CHILDREN; i++) {
        if (estimator->runs[i].task) {
            collect(estimator, &estimator->runs[i]);
        }
    }
    if (!estimator->is_loading) {
        cache_expire(&estimator->cache, monotonic_ms());
    }
    struct task *task = monotonic_us() >= estimator->rested_us ? next_to_load(estimator) : NULL;
    if (task) {
        start_load(estimator, task);
    }
}

json_t *estimator_counts(const struct estimator *estimator)
{
    return json_pack("{s:I, s:I, s:I}", "computed", (json_int_t)estimator->computed_count, "reused",
                     (json_int_t)estimator->reused_count, "failed",
                     (json_int_t)estimator->failed_count);
}
