if(bool_or({rule}(earlier.{column}, later.{column})) is false, '{name}', null)
