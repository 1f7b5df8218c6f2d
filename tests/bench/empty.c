/* What any dynamically linked process costs. */
int main(void)
{
    return 0;
}
