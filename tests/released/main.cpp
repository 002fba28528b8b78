// The program that the other files here make up is never run: the test is that it compiles and links.
int main() { return 0; }
