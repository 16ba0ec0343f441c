#include "board.h"
#include "loader.h"

int main(void) {
    static const char greeting[] = "Sayso firmware\r\n";
    static serial_loader loader;
    board_start();
    for (size_t i = 0U; greeting[i] != '\0'; i++) {
        board_uart_write((uint8_t)greeting[i]);
    }
    loader_start(&loader);
    for (;;) {
        if (!loader_poll(&loader)) {
            board_wait();
        }
    }
}
