function read_file([string]$Path, [int]$Most = 512KB) {
    if (-not [IO.File]::Exists($Path)) { return }
    $reader = New-Object IO.BinaryReader ([IO.File]::Open($Path, 'Open', 'Read', 'ReadWrite'))
    try { "content`t" + [Convert]::ToBase64String($reader.ReadBytes($Most)) } finally { $reader.Dispose() }
}

# Writes a file atomically: readers see the old one or the new one, never a part.
function write_file([string]$Path, [string]$Text) {
    New-Folder (Get-Parent $Path)
    $partial = "$Path.partial"
    [IO.File]::WriteAllBytes($partial, [Text.Encoding]::UTF8.GetBytes($Text))
    if ([IO.File]::Exists($Path)) { [IO.File]::Replace($partial, $Path, [NullString]::Value) } else { [IO.File]::Move($partial, $Path) }
}
