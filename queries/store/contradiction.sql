if(not {rule}(earlier.{column}, later.{column}), '{name}', null)
