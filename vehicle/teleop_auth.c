#include "vehicle/teleop_auth.h"

#include <stdlib.h>
#include <string.h>
#include <zmq.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/teleop/socket.h"
#include "vehicle/common/repeated_job.h"

/* The frames of a request, as ZeroMQ's RFC 27 (ZAP) defines them. */
enum { VERSION, REQUEST_ID, DOMAIN, ADDRESS, IDENTITY, MECHANISM, CLIENT_KEY, FRAME_COUNT };
enum { KEY_BYTES = 32, MAX_FILE_BYTES = 1 << 20 };

/* If the disk takes longer, the last copy of the file decides. */
enum { LONGEST_READ_MS = 500 };

struct teleop_auth {
    void *socket;
    const char *ground_key;
    const char *path;
    struct buffer listed_keys;
    struct repeated_job reading;
    struct buffer newly_read; /* belongs to the job while the job runs */

    bool has_request;
    int64_t answer_by_ms;
    char frames[FRAME_COUNT][256];
    char key[TELEOP_KEY_LENGTH + 1];
    char last_refused[TELEOP_KEY_LENGTH + 1]; /* so that retries are logged only once */
};

static void read_keys(void *context)
{
    struct teleop_auth *auth = context;
    struct error err;

    if (!file_read(auth->path, MAX_FILE_BYTES, &auth->newly_read, &err)) {
        buffer_free(&auth->newly_read);
    }
}

static void take_keys(void *context)
{
    struct teleop_auth *auth = context;

    buffer_free(&auth->listed_keys);
    auth->listed_keys = auth->newly_read;
    auth->newly_read = (struct buffer){ 0 };
}

struct teleop_auth *teleop_auth_open(void *zmq_context, const char *ground_key, const char *path,
                                     struct job_runner runner)
{
    struct teleop_auth *auth = memory_new(1, sizeof *auth);

    auth->socket = memory_require(zmq_socket(zmq_context, ZMQ_REP));
    auth->ground_key = ground_key;
    auth->path = path;
    zmq_bind(auth->socket, "inproc://zeromq.zap.01");
    repeated_job_init(&auth->reading, runner,
                      (struct repeated_job_steps){ NULL, read_keys, take_keys, auth });
    read_keys(auth);
    take_keys(auth);
    return auth;
}

void teleop_auth_close(struct teleop_auth *auth)
{
    zmq_close(auth->socket);
    buffer_free(&auth->listed_keys);
    free(auth);
}

struct pollfd teleop_auth_pollfd(const struct teleop_auth *auth)
{
    return teleop_pollfd(auth && !auth->has_request ? auth->socket : NULL);
}

static bool is_listed(const struct buffer *keys, const char *key)
{
    const char *line = keys->length ? keys->data + text_bom_length(keys->data, keys->length) : "";

    for (; *line; line += strcspn(line, "\r\n")) {
        line += strspn(line, " \t\r\n");
        if (strncmp(line, key, TELEOP_KEY_LENGTH) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_ground(const struct teleop_auth *auth)
{
    return strcmp(auth->key, auth->ground_key) == 0;
}

static bool admits(struct teleop_auth *auth)
{
    bool is_known = is_ground(auth) || is_listed(&auth->listed_keys, auth->key);

    if (!is_known && strcmp(auth->key, auth->last_refused) != 0) {
        log_warning("a controller at %s is refused: %s does not have its key, %s",
                    auth->frames[ADDRESS], auth->path, auth->key);
        text_copy(auth->last_refused, sizeof auth->last_refused, auth->key);
    }
    return is_known;
}

static bool receive_request(struct teleop_auth *auth)
{
    int length = 0;

    memset(auth->frames, 0, sizeof auth->frames);
    for (size_t i = VERSION; i < FRAME_COUNT; i++) {
        length = zmq_recv(auth->socket, auth->frames[i], sizeof *auth->frames - 1, ZMQ_DONTWAIT);
        if (i == VERSION && length < 0) {
            return false;
        }
    }
    auth->key[0] = '\0';
    if (length == KEY_BYTES) {
        zmq_z85_encode(auth->key, (const uint8_t *)auth->frames[CLIENT_KEY], KEY_BYTES);
    }
    auth->has_request = true;
    auth->answer_by_ms = monotonic_ms();
    if (*auth->key && !is_ground(auth)) {
        auth->answer_by_ms += LONGEST_READ_MS;
        repeated_job_request(&auth->reading);
    }
    return true;
}

static void answer_request(struct teleop_auth *auth)
{
    bool is_admitted = *auth->key && admits(auth);
    const char *const reply[] = {
        "1.0", auth->frames[REQUEST_ID], is_admitted ? "200" : "400", "", "", ""
    };

    for (size_t i = 0; i < COUNT_OF(reply); i++) {
        zmq_send(auth->socket, reply[i], strlen(reply[i]),
                 i + 1 < COUNT_OF(reply) ? ZMQ_SNDMORE : 0);
    }
    auth->has_request = false;
}

void teleop_auth_serve(struct teleop_auth *auth, bool may_have_request)
{
    if (!auth->has_request && !may_have_request) {
        return;
    }
    while ((auth->has_request || receive_request(auth)) &&
           (repeated_job_is_done(&auth->reading) || monotonic_ms() >= auth->answer_by_ms)) {
        answer_request(auth);
    }
}
