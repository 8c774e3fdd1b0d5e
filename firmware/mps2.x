/* The board has 4 MiB of each. These are the sizes of an nRF52840, less the pages for settings. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 1012K
  RAM : ORIGIN = 0x20000000, LENGTH = 256K
}
