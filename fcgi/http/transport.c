#include "fcgi/http/transport.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

char **transport_variables(const struct transport *transport)
{
    return transport->fcgi ? transport->fcgi->envp : environ;
}

size_t transport_read(struct transport *transport, char *bytes, size_t length)
{
    return transport->fcgi ? (size_t)FCGX_GetStr(bytes, (int)length, transport->fcgi->in)
                           : fread(bytes, 1, length, stdin);
}

bool transport_has_failed(const struct transport *transport)
{
    return transport->fcgi ? FCGX_GetError(transport->fcgi->in) : ferror(stdin);
}

bool transport_write(struct transport *transport, const char *bytes, size_t length)
{
    return transport->fcgi ? FCGX_PutStr(bytes, (int)length, transport->fcgi->out) == (int)length
                           : fwrite(bytes, 1, length, stdout) == length;
}

FCGX_Request *transport_hand_over(struct transport *transport)
{
    transport->is_handed_over = true;
    return transport->fcgi;
}

bool transport_wait_while_connected(const struct transport *transport, int wait_ms)
{
    struct pollfd client = { transport->fcgi ? transport->fcgi->ipcFd : STDOUT_FILENO, POLLRDHUP,
                             0 };

    return poll(&client, 1, wait_ms) <= 0;
}
