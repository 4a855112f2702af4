/* The upper bound for the speed of /last: a FastCGI server with bandada-fcgi's socket and thread
 * count, which sends empty replies. */
#include <fcgiapp.h>
#include <pthread.h>
#include <stdlib.h>

#include "core/config/data_folder.h"
#include "core/ipc/net.h"

enum { THREADS = 16 };

static void *answer(void *listener)
{
    FCGX_Request request;

    FCGX_InitRequest(&request, *(int *)listener, 0);
    while (FCGX_Accept_r(&request) == 0) {
        FCGX_PutS("Content-Type: application/json\r\n\r\n{}", request.out);
    }
    return NULL;
}

int main(void)
{
    static int listener;
    struct error err;
    pthread_t thread;

    listener = net_unix_listen(DATA_FCGI_SOCKET, &err);
    if (listener < 0 || FCGX_Init() != 0) {
        return EXIT_FAILURE;
    }
    for (int i = 1; i < THREADS; i++) {
        pthread_create(&thread, NULL, answer, &listener);
    }
    answer(&listener);
    return EXIT_SUCCESS;
}
