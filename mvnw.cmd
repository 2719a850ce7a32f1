@echo off
rem Runs the installed Maven if it is 3.8.7 or newer, and else the one pinned in
rem .mvn\launcher.properties, which is fetched once and checked.
rem
rem   EDA_MAVEN_ARCHIVE  a mirror of Apache's release archive: the URL of the folder that holds maven-3/
rem   EDA_MAVEN_CACHE    where the fetched Maven is kept; "eda" in the local application data by default
setlocal

set "installed=0"
for /f "tokens=3-5 delims=.- " %%a in ('mvn --batch-mode --version 2^>nul ^| findstr /c:"Apache Maven"') do (
  set /a "installed=%%a * 1000000 + %%b * 1000 + %%c" 2>nul
)
if %installed% lss 3008007 goto pinned
call mvn %*
exit /b %errorlevel%

:pinned
for /f "usebackq eol=# tokens=1,* delims==" %%a in ("%~dp0.mvn\launcher.properties") do set "pinned_%%a=%%b"
if not defined EDA_MAVEN_ARCHIVE set "EDA_MAVEN_ARCHIVE=%pinned_archive%"
if not defined EDA_MAVEN_CACHE set "EDA_MAVEN_CACHE=%LOCALAPPDATA%\eda"
set "name=apache-maven-%pinned_version%"
set "maven=%EDA_MAVEN_CACHE%\%name%\bin\mvn.cmd"
if exist "%maven%" goto run

rem Unpacked beside its final place and then renamed, so that the cache never holds half a Maven.
rem Windows PowerShell can't load its own modules from the module path that PowerShell 7 hands down.
set "PSModulePath="
powershell -NoProfile -NonInteractive -Command ^
  "$ErrorActionPreference = 'Stop'; $ProgressPreference = 'SilentlyContinue';" ^
  "$url = $env:EDA_MAVEN_ARCHIVE.TrimEnd('/') + '/maven-3/' + $env:pinned_version + '/binaries/' + $env:name + '-bin.zip';" ^
  "[Console]::Error.WriteLine('mvnw: Found no working Maven 3.8.7 or newer. Fetching ' + $url);" ^
  "$work = [IO.Directory]::CreateDirectory((Join-Path $env:EDA_MAVEN_CACHE ('fetch.' + [Guid]::NewGuid()))).FullName;" ^
  "try {" ^
  "  $zip = Join-Path $work 'maven.zip';" ^
  "  Invoke-WebRequest -UseBasicParsing -Uri $url -OutFile $zip;" ^
  "  $actual = (Get-FileHash -Algorithm SHA512 -LiteralPath $zip).Hash;" ^
  "  if ($actual -ne $env:pinned_sha512_zip) { throw ('Refusing the download: its SHA-512 is ' + $actual + ', not ' + $env:pinned_sha512_zip) };" ^
  "  Expand-Archive -LiteralPath $zip -DestinationPath $work;" ^
  "  if (-not (Test-Path -LiteralPath $env:maven)) { Move-Item -LiteralPath (Join-Path $work $env:name) -Destination $env:EDA_MAVEN_CACHE }" ^
  "} finally { Remove-Item -LiteralPath $work -Recurse -Force }"
if errorlevel 1 exit /b 1

:run
call "%maven%" %*
exit /b %errorlevel%
