/* The local socket on which a daemon takes commands. */
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/ipc/client.h"
#include "core/ipc/net.h"
#include "core/ipc/server.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"

static const char COUNT[] = "{\"command\":\"count\"}\n";

static struct scratch scratch;
static char *path;
static struct ipc_server *server;
static int calls;

static json_t *answer_count(void *context, json_t *arguments, struct error *err)
{
    (void)arguments;
    (void)err;
    return json_integer(++*(int *)context);
}

static const struct ipc_command COMMANDS[] = { { "count", .answer = answer_count }, { 0 } };

static int set_up(void **state)
{
    struct error err;

    (void)state;
    scratch = scratch_new();
    path = scratch_path(&scratch, "test.sock");
    calls = 0;
    server = ipc_listen(path, COMMANDS, &calls, &err);
    return server ? 0 : -1;
}

static int tear_down(void **state)
{
    (void)state;
    ipc_close(server);
    free(path);
    scratch_remove(&scratch);
    return 0;
}

static int connect_and_send(const char *text)
{
    struct error err;
    int fd = net_unix_connect(path, 1000, &err);

    assert_succeeds(fd >= 0, err);
    assert_int_equal(send(fd, text, strlen(text), 0), strlen(text));
    return fd;
}

/* The first pass accepts a client, and the second pass reads its request. */
static void serve(void)
{
    ipc_serve(server);
    ipc_serve(server);
}

static void expect_reply(int fd, const char *part)
{
    char reply[512] = "";

    assert_true(recv(fd, reply, sizeof reply - 1, 0) > 0);
    assert_contains(reply, part);
    close(fd);
}

TEST(a_client_that_says_half_a_line_holds_nobody_up)
{
    int slow = connect_and_send("{\"command\":");
    serve();
    int quick = connect_and_send(COUNT);
    serve();
    expect_reply(quick, "{\"result\":1}\n");

    assert_int_equal(send(slow, "\"count\"}\n", 9, 0), 9);
    serve();
    expect_reply(slow, "{\"result\":2}\n");
}

TEST(a_command_whose_caller_gave_up_is_not_carried_out)
{
    const struct ipc_peer peer = { "test", path };
    struct error err;

    assert_null(ipc_call(&peer, "count", NULL, 10, &err));
    assert_string_equal(err.code, "test_unavailable");
    serve();
    assert_int_equal(calls, 0);
}

TEST(nonsense_gets_an_error_that_names_it)
{
    int broken = connect_and_send("{nonsense\n");
    serve();
    expect_reply(broken, "bad_json");

    int unknown = connect_and_send("{\"command\":\"dance\"}\n");
    serve();
    expect_reply(unknown, "there is no command 'dance'");
}

TEST(a_second_server_does_not_take_a_live_socket)
{
    struct error err;

    assert_null(ipc_listen(path, COMMANDS, &calls, &err));
    assert_string_equal(err.code, "socket_busy");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_client_that_says_half_a_line_holds_nobody_up, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_command_whose_caller_gave_up_is_not_carried_out, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(nonsense_gets_an_error_that_names_it, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_second_server_does_not_take_a_live_socket, set_up,
                                        tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
