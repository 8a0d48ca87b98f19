use std::path::Path;

use skeg_transport::private_file;
pub(super) use skeg_transport::private_file::Durability;

use super::HomeError;

pub(super) fn replace(path: &Path, contents: &str, durability: Durability) -> Result<(), HomeError> {
    private_file::replace(path, contents.as_bytes(), durability).map_err(HomeError::at(path))
}
