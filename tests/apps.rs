//! The test library, the devices, the services and the sample apps, as their users see them.

mod apps {
    mod alone;
    mod testbed;
}
